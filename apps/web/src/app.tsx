import type { JSX } from "preact"
import { useEffect } from "preact/hooks"
import { connection } from "./api.js"
import { useBoard } from "./list/board.js"
import { MissionList } from "./list/mission-list.js"
import { Totals } from "./list/totals.js"
import { MissionPage } from "./mission/mission-page.js"
import { NewMission } from "./new-mission.js"
import { Blank, Icon, Output } from "./parts.js"
import { linkTo, route } from "./route.js"
import { tally } from "./tally.js"

export const App = (): JSX.Element => {
  const here = route.use()
  const state = connection.use()
  const board = useBoard(here)
  const { needsYou } = tally(board.missions ?? [])
  const id = /^missions\/(.+)/.exec(here.page)?.[1]

  useEffect(() => {
    document.title = needsYou > 0 ? `(${needsYou}) Theseus` : "Theseus"
  }, [needsYou])

  const page = id ? <MissionPage key={id} id={id} /> : here.page === "new" && <NewMission repos={board.repos} />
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
