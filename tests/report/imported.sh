# Makes a project in $1 whose sessions are imported from transcripts, with checkpoints that are hard to compare,
# and files that are broken. Leaves its pages in $2, with what `diff` and `status` say.
set -euo pipefail
mkdir "$1"
cd "$1"
git init -q -b main
git config user.name Ada
git config user.email ada@example.com

atwz() { "$ATWZ" "$@" >/dev/null; }
id_of() { "$ATWZ" --json "$@" | grep -o '"id":"[0-9a-f]*"' | head -1 | cut -d'"' -f4; }
on() { export ATWZ_NOW=$1:00Z; }
transcripts=$HOME/.claude/projects/$(pwd -P | tr -c 'A-Za-z0-9\n' -)
mkdir -p "$transcripts"

# Usage: record ROLE CONTENT, where CONTENT is JSON. It goes to the session $session.
record() {
    printf '{"type":"%s","sessionId":"%s","cwd":"%s","gitBranch":"refunds","timestamp":"%s","message":{"role":"%s","content":%s}}\n' \
        "$1" "$session" "$(pwd -P)" "$ATWZ_NOW" "$1" "$2" >>"$transcripts/$session.jsonl"
}
ask() { record user "\"$1\""; }
say() { record assistant "[{\"type\":\"text\",\"text\":\"$1\"}]"; }
# Usage: call TOOL INPUT OUTPUT IS_ERROR
call() {
    calls=$((${calls:-0} + 1))
    record assistant "[{\"type\":\"tool_use\",\"id\":\"toolu_$calls\",\"name\":\"$1\",\"input\":$2}]"
    record user "[{\"type\":\"tool_result\",\"tool_use_id\":\"toolu_$calls\",\"content\":\"$3\",\"is_error\":$4}]"
}
edit() { call Write "{\"file_path\":\"$(pwd -P)/$1\",\"content\":\"fn written() {}\"}" done false; }

on 2026-12-20T09:00
atwz install --local
atwz onboard shop --team --role "Runs the storefront"
atwz team add shop shop-api --role "Builds the API" --scope src/refunds/
atwz team add shop shop-ui --role "Builds the pages" --scope src/refunds/
atwz onboard billing --role "Sends the invoices"
atwz send --as shop --to user --subject "Choose a bank" --text "Which one?"

on 2027-02-01T09:00
atwz rule issue "Never round twice" --as shop
floats=$(id_of decide "Store prices as floats" --why "The catalogue does" --as billing)
cache=$(id_of decide "Cache the rates" --why "They are slow" --as billing)
task=$(id_of send --as shop --to shop-api --subject "Ship refunds" --text 'Logs are in C:\Users\_build\*.log')
reply=$(id_of reply "$task" --subject "The gateway is down" --type ERR --priority high --text "No answer." --as shop-api)
atwz mark "$reply" withdrawn --as shop-api
atwz send --as billing --to user --subject "Approve the budget" --text "Please."

# Usage: plan DAY FIRST SECOND PASSING FAILING SIGN SECONDS DEPTH_WORD
plan() {
    on "2027-02-$1T09:00"
    atwz checkpoint --as shop-api <<END
## Next
- [x] Write the schema
- $2
- $3
## Passing
- $4
## Failing
- $5
## Limits
- Refuse a refund when total $6 limit
  - Tell the $8 at once
    - Log it

| Call | Timeout |
|---|---|
| refund | $7 s |
| charge | 9 s |
END
}
plan 02 "Migrate the tables" "Deploy the service" "unit tests" "load tests" ">=" 3 customer
plan 03 "Deploy the service" "Migrate the tables" "unit tests" "load tests" ">=" 3 customer
plan 04 "Deploy the service" "Migrate the tables" "load tests" "unit tests" ">=" 3 customer
plan 05 "Deploy the service" "Migrate the tables" "load tests" "unit tests" "<=" 5 shopper
for from in 2 3 4; do
    for to in $(seq $((from + 1)) 5); do
        "$ATWZ" diff shop-api --from 2027-02-0$from --to 2027-02-0$to --json >"$2/diff-$from-$to.json"
    done
done

session=aaaaaaaa-0000-4000-8000-000000000001
on 2027-02-05T10:00
ask hi
say "Hello!"
ask "Add refunds to the <b>ledger</b>"
call ExitPlanMode '{"plan":"# Refund whole orders\nCredit the ledger once."}' "User has approved your plan." false
edit src/kestrel.rs
call Bash '{"command":"cargo test"}' 'Exit code 101\nerror: linker cannot find libledger' true
say "Refunds work, and are **idempotent**."
ask "commit this"
call Bash '{"command":"git commit -am Refunds"}' '[refunds 5be01aa] Refund whole orders' false
say "It is committed."

session=bbbbbbbb-0000-4000-8000-000000000002
on 2027-02-06T10:00
for number in $(seq 100); do
    ask "Translate page number-$number"
    say "Translated."
done
ask "Fix the import of that module"
edit src/kestrel.rs
say "Fixed."

session=cccccccc-0000-4000-8000-000000000003
on 2027-02-07T10:00
ask "Describe the public roadmap"
say "It is described."

on 2027-02-08T09:00
atwz import --sessions
atwz share cccccccc --yes
atwz decide "Store prices as cents" --why "Floats lose pennies" --supersedes "$floats" --as billing
atwz decide --retract "$cache" --why "They went stale" --as billing

session=dddddddd-0000-4000-8000-000000000004
hook() { atwz hook <<<"{\"hook_event_name\":\"$1\",\"source\":\"startup\",\"session_id\":\"$session\",\"transcript_path\":\"$transcripts/$session.jsonl\",\"cwd\":\"$PWD\"}"; }
hook SessionStart
ask "Print the February invoices"
CLAUDE_CODE_SESSION_ID=$session atwz use billing
say "Forty invoices are printed."
hook Stop

printf 'binary\0' >_agent_team_work_zone/shop_team/teammates/shop-ui/working-context.md
atwz report --since 2027-02-01 --out "$2/imported.html"
atwz report --since 2027-02-01 --shared-only --out "$2/shared.html"
atwz report --since 2027-02-01 --until 2027-02-07 --out "$2/until.html"
