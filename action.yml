name: Theseus
description: Gives the verdict on a pull request, whoever wrote it, and writes the report to the job's summary.
inputs:
  check:
    description: The command that must pass. By default, the base's configuration or its usual test command.
  setup:
    description: Installs the dependencies, in the sandbox. By default, the base's configuration.
  require:
    description: The least evidence that earns done.
  model:
    description: The challenger's model. With no key in the step's env, nobody challenges.
  allow-unverified:
    description: Whether the step passes when the verdict is unverified.
    default: "false"
  token:
    description: Only to fetch the base, if the checkout lacks it.
    default: ${{ github.token }}
outputs:
  status:
    description: The mission's status.
    value: ${{ steps.prove.outputs.status }}
runs:
  using: composite
  steps:
    - shell: bash
      working-directory: ${{ github.action_path }}
      run: bash apps/action/install.sh
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/apps/action/fetch-base.sh"
      env:
        TOKEN: ${{ inputs.token }}
    - id: prove
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/apps/action/prove.sh"
      env:
        CHECK: ${{ inputs.check }}
        SETUP: ${{ inputs.setup }}
        REQUIRE: ${{ inputs.require }}
        MODEL: ${{ inputs.model }}
        ALLOW_UNVERIFIED: ${{ inputs.allow-unverified }}
