# pre-commit gives a hook all its files at once, and a check takes one year, feature or record. So
# each entry is a loop, which runs every check and fails if any did.

- id: gate-fec
  name: gate (FEC)
  description: Is each changed FEC lawful, and are its books sound?
  language: python
  files: '(?i)(^|/)\d{9}FEC\d{8}(_[^/.]+)?\.(txt|csv|tsv|xml)$'
  require_serial: true
  # The parts of a split year, NAME_1.txt and NAME_2.txt, are checked together.
  entry: |
    sh -c '
    status=0 year=
    for file; do
      case ${file##*/} in
      *_*)
        [ "${file%_*}" = "$year" ] && continue
        year=${file%_*}
        gate check fec -- "$year"_*."${file##*.}" || status=1 ;;
      *) gate check fec -- "$file" || status=1 ;;
      esac
    done
    exit "$status"
    ' gate-fec

- id: gate-plan
  name: gate (plan against brief)
  description: Does each changed feature's plan cover its brief?
  language: python
  files: '(^|/)(specs|openspec/changes)/[^/]+/(brief|bugfix|requirements|spec|tasks)\.md$'
  exclude: '(^|/)openspec/changes/archive/'
  require_serial: true
  verbose: true
  # A feature that has no tasks yet has nothing to check.
  entry: |
    sh -c '
    status=0 previous=
    for file; do
      case $file in
      *openspec/changes/*/specs/*) folder=${file%/specs/*} ;;
      *) folder=${file%/*} ;;
      esac
      [ "$folder" = "$previous" ] && continue
      previous=$folder
      [ -e "$folder/tasks.md" ] || continue
      gate check brief-echo -- "$folder" || status=1
    done
    exit "$status"
    ' gate-plan

- id: gate-decisions
  name: gate (decision records)
  description: Does a changed decision record reverse another of its folder?
  language: python
  files: '(?i)(^|/)(adrs?|decisions)/(adr[-_]?)?\d[^/]*\.md$'
  exclude: '(?i)template\.md$'
  require_serial: true
  # This gate only warns, and pre-commit hides what a passing hook prints.
  verbose: true
  entry: |
    sh -c '
    status=0
    for file; do
      gate check contradiction --design="$file" --against="${file%/*}" || status=1
    done
    exit "$status"
    ' gate-decisions
