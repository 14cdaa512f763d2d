name: Carveout
description: Check Kubernetes policy exceptions for Kyverno, UDS Core and Pod Security Admission.
branding:
  icon: shield
  color: blue
inputs:
  paths:
    description: Files and folders, one on each line.
    default: .
  fail-on:
    description: The least severity that fails the step (error, warning or never).
    default: error
  baseline:
    description: A file from "carveout check --write-baseline". Only findings that it does not list are reported.
  reviewed-inventory:
    description: A file from "carveout inventory --save". The step fails if the first of the paths may allow more.
  sarif-file:
    description: Where to write the findings as SARIF too.
  render:
    description: Whether to run helm and kustomize on the charts and overlays.
    default: 'false'
runs:
  using: composite
  steps:
    - shell: bash
      # Inputs reach the script as variables, so that none is ever read as code.
      env:
        PATHS: ${{ inputs.paths }}
        FAIL_ON: ${{ inputs.fail-on }}
        BASELINE: ${{ inputs.baseline }}
        INVENTORY: ${{ inputs.reviewed-inventory }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        RENDER: ${{ inputs.render }}
      run: |
        carveout() { node "$GITHUB_ACTION_PATH/scripts/from-checkout.mjs" "$@"; }
        paths=()
        while IFS= read -r path; do
          if [ -n "$path" ]; then paths+=("$path"); fi
        done <<<"$PATHS"
        render=()
        if [ "$RENDER" = true ]; then render=(--render); fi
        options=("${render[@]}")
        if [ -n "$BASELINE" ]; then options+=("--baseline=$BASELINE"); fi

        if [ -n "$SARIF_FILE" ]; then
          carveout check "${options[@]}" --format sarif --fail-on never -- "${paths[@]}" >"$SARIF_FILE"
        fi
        status=0
        carveout check "${options[@]}" --format github "--fail-on=$FAIL_ON" -- "${paths[@]}" || status=$?
        if [ -n "$INVENTORY" ]; then
          carveout diff "${render[@]}" --format markdown -- "$INVENTORY" "${paths[0]:-.}" >>"$GITHUB_STEP_SUMMARY" || {
            status=$?
            echo "::error title=carveout diff::The files may allow more than the reviewed inventory. See the job summary."
          }
        fi
        exit "$status"
