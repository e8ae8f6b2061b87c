const signs = {
  download:
    /could not resolve (host|all (files|dep|art))|could not transfer artifact|failure in name resolution|name or service not known|nodename nor servname|UnknownHostException|\b(EAI_AGAIN|ENOTFOUND|ENETUNREACH)\b|network is unreachable|no such host|dns error|dial (tcp|udp):? lookup|GOPROXY=off|offline mode|--offline was specified|network (connectivity is|was) disabled|failed to (download|fetch)\b/i,
  connection:
    /\bECONNREFUSED\b|connection refused|\bfetch failed\b|ConnectionRefused|(could not|couldn't|failed to|unable to) connect to/i,
}

/** What in a failing command's output says that it wanted something outside its sandbox. */
export const obstacleIn = (output: string): keyof typeof signs | undefined =>
  signs.download.test(output) ? "download" : signs.connection.test(output) ? "connection" : undefined

/** The likely cause of a failure, where it is not the code. `isOnline` is whether the command had the network. */
export const likelyCause = (output: string, isOnline: boolean): string | undefined => {
  const obstacle = obstacleIn(output)
  if (obstacle === undefined) return undefined
  if (obstacle === "download")
    return `The likely cause is a download that failed${isOnline ? "." : ", since checks have no network. Fetch it in --setup, or pass --network."}`
  const [, named, shown] =
    /\bport[ =:]+(\d{2,5})\b|(?:localhost|127\.0\.0\.1|::1\]?)[:'", ]+(\d{2,5})\b/i.exec(output) ?? []
  const port = named ?? shown ?? "PORT"
  const forward = isOnline ? "" : `, or open your own to them with --forward ${port}`
  return `The likely cause is a connection that was refused. Give the checks a service with --service "${port}: COMMAND"${forward}.`
}
