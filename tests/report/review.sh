# Makes a zone in $1 in which people, agents and a plain session are stuck, late or renamed. Leaves in $2
# its report and status, and a report from before the rename. Times on the page are UTC+9.
set -euo pipefail
mkdir "$1"
cd "$1"
git init -q
git config user.name "Ada Lovelace"
git config user.email ada@example.com

atwz() { "$ATWZ" "$@" >/dev/null; }
id_of() { "$ATWZ" --json "$@" | grep -o '"id":"[0-9a-f]*"' | head -1 | cut -d'"' -f4; }
on() { export ATWZ_NOW=2027-02-$1:00Z; }

# Usage: plan TARGET INDENT RETRIES
plan() {
    atwz checkpoint --as shop-api <<END
## Goal
Make refunds idempotent.

Keep the ledger table as it is.
## Next
- Retry a refund $3 times
- Follow [the plan](https://example.com/$1) and [its notes](docs/$1.md)
$2- Tell the lead about it
\`\`\`python
if late:
$2$2retry()
\`\`\`
## Blockers
- Waiting for the sandbox key
END
}

on 01T09:00
atwz install
atwz onboard shop --team --role "Runs the storefront"
atwz team add shop shop-api --role "Builds the API"
atwz team add shop shop-ui --role "Builds the pages"
atwz onboard billing --role "Sends the invoices"
atwz promise add "Publish the refund schema" --to shop-ui --as shop-api
atwz decide 'Keep __init__.py empty, as [the guide](https://example.com/guide) says' --why 'See [notes](docs/a.md) on 2*3*4' --as shop-api
plan old "" three
on 02T20:30
atwz send --as shop --to shop-api --cc billing --subject "Rotate the keys" --text "Soon."
shipped=$(id_of send --as shop --to shop-api --subject "Ship refunds" --text "By Friday.")
atwz reply "$shipped" --text "Shipped. Who announces it?" --as shop-api
atwz mark "$shipped" resolved --as shop-api
on 03T09:00
plan new "  " three
on 04T09:00
plan new "  " five
GIT_COMMITTER_NAME="Grace Hopper" atwz send --to shop-ui --subject "Use the new logo" --text "Please."
TZ=KST-9 atwz report --since 2027-02-01 --out "$2/before.html"

on 17T09:00
atwz rename shop-api shop-refunds
session=6a5b650c-0000-4000-8000-000000000001
transcript=$HOME/projects/review/$session.jsonl
mkdir -p "$(dirname "$transcript")"
hook() { atwz hook <<<"{\"hook_event_name\":\"$1\",\"source\":\"startup\",\"session_id\":\"$session\",\"transcript_path\":\"$transcript\",\"cwd\":\"$PWD\"}"; }
record() { echo "{\"type\":\"$1\",\"timestamp\":\"$ATWZ_NOW\",\"message\":{\"role\":\"$1\",\"content\":[{\"type\":\"text\",\"text\":\"$2\"}]}}" >>"$transcript"; }
hook SessionStart
record user "Fix the rounding of totals in the basket, on the invoice and in the mail that confirms an order, so that all three agree to the cent, and never touch the tax tables"
record assistant "The basket is fixed."
hook Stop
record user "Now the invoice"
record assistant "The invoice is fixed."
hook Stop
TZ=KST-9 atwz report --since 2027-02-01 --out "$2/review.html"
"$ATWZ" status --json >"$2/status.json"
