import type { JSX } from "preact"
import type { MemberView } from "../../../../packages/schemas/src/unlisted.js"
import { firstLine } from "../../../../packages/wording/src/dates.js"
import { groups, memberStanding } from "../../../../packages/wording/src/standing.js"
import { Badge, Disc, Prose } from "../parts.js"
import { linkTo } from "../route.js"

const rank = (member: MemberView) => {
  const { group, tone } = memberStanding(member)
  return 2 * groups.indexOf(group) + Number(group === "In progress" && tone !== "active")
}

/** Its missions: those that hold it up first, then those that run, those to come, and those that have landed. */
export const Campaign = ({ members }: { members: ReadonlyArray<MemberView> }): JSX.Element => (
  <div class="campaign">
    <div class="landing" aria-hidden="true">
      {members.map((member) => (
        <i key={member.name} class={memberStanding(member).tone} title={member.name} />
      ))}
    </div>
    <ul aria-label="Its missions">
      {members
        .toSorted((a, b) => rank(a) - rank(b))
        .map((member) => {
          const [{ name, id, detail }, standing] = [member, memberStanding(member)]
          return (
            <li key={name}>
              <Disc {...standing} />
              <span class="criterion-name">
                {id ? <a href={linkTo({ page: `missions/${id}` })}>{name}</a> : name}
                {detail && (
                  <small>
                    <Prose text={firstLine(detail)} />
                  </small>
                )}
              </span>
              <Badge {...standing} />
            </li>
          )
        })}
    </ul>
  </div>
)
