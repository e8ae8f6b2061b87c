import type { JSX } from "preact"
import { useEffect } from "preact/hooks"
import { connection } from "./api.js"
import { NewMission } from "./form/new-mission.js"
import { useBoard } from "./list/board.js"
import { MissionList } from "./list/mission-list.js"
import { Totals } from "./list/totals.js"
import { MissionPage } from "./mission/mission-page.js"
import { Blank, Icon, Output } from "./parts.js"
import { forgetPlace, linkTo, rememberPlace, route } from "./route.js"

export const App = (): JSX.Element => {
  const here = route.value
  const state = connection.value
  const board = useBoard(here)
  const { needsYou } = board.tally
  const id = /^missions\/(.+)/.exec(here.page)?.[1]

  useEffect(() => {
    document.title = needsYou > 0 ? `(${needsYou}) Theseus` : "Theseus"
  }, [needsYou])

  useEffect(() => {
    if (state === "signed-out") rememberPlace()
    else if (board.missions) forgetPlace()
  }, [state, here, board.missions === undefined])

  const form = /^new(?:\/(.+))?$/.exec(here.page)
  const page = id ? <MissionPage key={id} id={id} /> : form && <NewMission repos={board.repos} from={form[1]} />
  return (
    <>
      <header class="top">
        <a class="brand" href={linkTo({ page: "" })}>
          <Icon name="mark" />
          Theseus
        </a>
        <span class={`connection ${state}`}>
          {{ live: "Live", offline: "Offline", "signed-out": "Signed out" }[state]}
        </span>
        {state !== "signed-out" && (
          <a id="new-mission" class="button" href={linkTo({ page: "new" })} aria-keyshortcuts="n">
            <Icon name="plus" />
            New mission
          </a>
        )}
        {state === "offline" && (
          <p class="offline-banner" role="alert">
            <strong>The daemon does not answer.</strong> Start it with <code>theseus daemon start</code>, and this page
            catches up by itself.
          </p>
        )}
      </header>
      {state === "signed-out" ? (
        <SignedOut />
      ) : page ? (
        <div class="split">
          <nav class="rail" aria-label="Missions">
            <MissionList board={board} selected={id} />
          </nav>
          <main key={here.page}>{page}</main>
        </div>
      ) : (
        <main>
          <div class="home">
            <Totals board={board} />
            <MissionList board={board} selected={undefined} />
          </div>
        </main>
      )}
    </>
  )
}

const SignedOut = () => (
  <main>
    <Blank title="This browser is not signed in" isPage>
      <p>A sign-in link works once, and rotating the token signs every browser out. For a new link, run:</p>
      <Output text="theseus dashboard" />
    </Blank>
  </main>
)
