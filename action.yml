name: gate
description: Install gate and run one check, with annotations or a SARIF file

inputs:
  check:
    description: The gate to run, such as fec
    required: true
  arguments:
    description: Its arguments, one on each line. No shell reads them, so they need no quotes.
    default: ""
  sarif-file:
    description: Where to write the findings as SARIF, in place of annotations
    default: ""
  install:
    description: Whether to build gate, which needs Rust 1.95. If false, the gate on the path is used.
    default: "true"

# An input reaches a script only as a variable, never as part of its text.
runs:
  using: composite
  steps:
    - id: source
      if: inputs.install != 'false'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find Cargo.toml Cargo.lock crates -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "digest=$digest" >>"$GITHUB_OUTPUT"
        # A binary needs the C library that it was built with.
        echo "system=$RUNNER_OS-$RUNNER_ARCH-$(getconf GNU_LIBC_VERSION 2>/dev/null | tr -d ' ')" >>"$GITHUB_OUTPUT"

    - id: cache
      if: inputs.install != 'false'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/gate
        key: gate-${{ steps.source.outputs.system }}-${{ steps.source.outputs.digest }}

    - id: build
      if: inputs.install != 'false' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      # From its own folder, where the checked project's Rust settings do not apply.
      run: |
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --path crates/cli --root "$RUNNER_TEMP/gate"

    # Before the check, since a job that fails saves no cache at its end.
    - if: steps.build.outcome == 'success'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/gate
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - id: path
      if: inputs.install != 'false'
      shell: bash
      run: echo "$RUNNER_TEMP/gate/bin" >>"$GITHUB_PATH"

    - id: check
      shell: bash
      env:
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        arguments=("$INPUT_CHECK")
        while IFS= read -r line; do
          line=${line%$'\r'}
          if [ -n "$line" ]; then arguments+=("$line"); fi
        done <<<"$INPUT_ARGUMENTS"

        if [ -z "$INPUT_SARIF_FILE" ]; then
          gate --format github check "${arguments[@]}"
        else
          mkdir -p -- "$(dirname -- "$INPUT_SARIF_FILE")"
          gate --format sarif check "${arguments[@]}" >"$INPUT_SARIF_FILE"
        fi
