import type { SyntaxNode } from "@lezer/common"

export const childrenOf = (node: SyntaxNode): ReadonlyArray<SyntaxNode> => {
  const children: Array<SyntaxNode> = []
  for (let child = node.firstChild; child; child = child.nextSibling) children.push(child)
  return children
}
