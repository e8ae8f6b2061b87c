name: macOS

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: macos-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: npx -y bun run check
      - run: npx -y bun test --timeout 120000 ./apps/e2e/sandbox/services.test.ts ./apps/e2e/sandbox/surroundings.test.ts
      - run: npx -y bun test --timeout 120000 ./apps/e2e/workspace/{apply-property,exposure,workspace}.test.ts
