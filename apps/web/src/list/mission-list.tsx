import type { JSX } from "preact"
import { useEffect, useRef } from "preact/hooks"
import type { Status } from "../../../../packages/core/src/mission-result.js"
import type { MissionView } from "../../../../packages/schemas/src/mission.js"
import { ago, firstLine, folderName } from "../../../../packages/wording/src/dates.js"
import { gistOf, groups, standingOf } from "../../../../packages/wording/src/standing.js"
import { priceOf } from "../../../../packages/wording/src/tally.js"
import { Badge, Blank, Disc, Icon, Loading, Output, Problem } from "../parts.js"
import { filterBy, linkTo, route } from "../route.js"
import type { Board } from "./board.js"

const statuses = {
  done: "Proven",
  unverified: "Unverified",
  failed: "Failed",
  cancelled: "Cancelled",
  waiting: "Waiting",
  interrupted: "Interrupted",
  running: "Running",
  queued: "Queued",
} satisfies Record<Status, string>

const Filters = ({ repos }: Pick<Board, "repos">) => {
  const { search, repo, status } = route.value
  const nameOf = (path: string) =>
    repos.some((other) => other !== path && folderName(other) === folderName(path)) ? path : folderName(path)
  return (
    <search class="filters">
      <label class="search">
        <Icon name="search" />
        <input
          id="search"
          type="search"
          aria-label="Search"
          aria-keyshortcuts="/"
          placeholder="Search missions"
          autocomplete="off"
          value={search}
          onInput={(event) => filterBy({ search: event.currentTarget.value })}
        />
        <kbd>/</kbd>
      </label>
      <select aria-label="Repository" value={repo} onChange={(event) => filterBy({ repo: event.currentTarget.value })}>
        <option value="">All repositories</option>
        {repos.map((path) => (
          <option key={path} value={path}>
            {nameOf(path)}
          </option>
        ))}
      </select>
      <select aria-label="Status" value={status} onChange={(event) => filterBy({ status: event.currentTarget.value })}>
        <option value="">Any status</option>
        {Object.entries(statuses).map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
    </search>
  )
}

const Row = ({ mission, isSelected }: { mission: MissionView; isSelected: boolean }) => {
  const { id, goal, repo, review, createdAt, endedAt } = mission
  const standing = standingOf(mission)
  const row = useRef<HTMLLIElement>(null)
  // A row that changes its group is made anew, so this follows it there too.
  useEffect(() => {
    if (isSelected) row.current?.scrollIntoView({ block: "nearest" })
  }, [isSelected])
  return (
    <li ref={row}>
      <a href={linkTo({ page: `missions/${id}` })} aria-current={isSelected ? "page" : undefined}>
        <Disc {...standing} />
        <span class="goal">
          <strong>{firstLine(goal).slice(0, 300)}</strong>
          {mission.missions && <span class="tag">Campaign</span>}
          {mission.campaign && <span class="tag">In a campaign</span>}
          {review === "accepted" && <span class="tag">Accepted</span>}
          {review === "applied" && <span class="tag">Applied</span>}
        </span>
        <span class="gist">{gistOf(mission)}</span>
        <span class="row-facts">
          <span>
            <Badge {...standing} />
          </span>
          <span class="repo">{folderName(repo)}</span>
          <span class="figure">{priceOf(mission)}</span>
          <time class="figure" dateTime={endedAt ?? createdAt}>
            {ago(endedAt ?? createdAt)}
          </time>
        </span>
      </a>
    </li>
  )
}

const NoMissions = () => (
  <Blank title="No missions yet">
    <p>Give Theseus a goal and a check. You get back a commit that is proven to pass it, or the reason why not.</p>
    <a class="button primary" href={linkTo({ page: "new" })}>
      Dispatch a mission
    </a>
    <Output text={'theseus dispatch "Fix the date parser" --check "npm test"'} />
  </Blank>
)

const NoMatch = () => (
  <Blank title="No mission matches">
    <p>Search looks in goals, ids and folders.</p>
    <button type="button" class="button" onClick={() => filterBy({ search: "", repo: "", status: "" })}>
      Clear the filters
    </button>
  </Blank>
)

export const MissionList = ({ board, selected }: { board: Board; selected: string | undefined }): JSX.Element => {
  const { missions, refusal, isFiltered, repos, showOlder } = board
  const grouped = Map.groupBy(missions ?? [], (mission) => standingOf(mission).group)
  if (missions?.length === 0 && !isFiltered) return <NoMissions />
  return (
    <>
      <Filters repos={repos} />
      <Problem text={refusal} />
      {missions === undefined && !refusal && <Loading what="missions" />}
      {missions?.length === 0 && <NoMatch />}
      {groups
        .filter((group) => grouped.has(group))
        .map((group) => (
          <section key={group} class="missions" aria-label={group}>
            <h2 class="eyebrow">
              {group} <span class="count">{grouped.get(group)?.length}</span>
            </h2>
            <ul>
              {grouped.get(group)?.map((mission) => (
                <Row key={mission.id} mission={mission} isSelected={mission.id === selected} />
              ))}
            </ul>
          </section>
        ))}
      {showOlder && (
        <button type="button" class="button more" onClick={showOlder}>
          Show older missions
        </button>
      )}
    </>
  )
}
