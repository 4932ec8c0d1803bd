# Makes a zone in $1 with a few days of work, and its reports in $2: one ordinary, and one after
# markup has been typed into every field.
set -euo pipefail
mkdir "$1"
cd "$1"
git init -q
git config user.name Ada
git config user.email ada@example.com

atwz() { "$ATWZ" "$@" >/dev/null; }
id_of() { "$ATWZ" --json "$@" | grep -o '"id":"[0-9a-f]*"' | head -1 | cut -d'"' -f4; }
on() { export ATWZ_NOW=2027-02-$1:00Z; }

on 01T09:00
atwz init
atwz onboard shop --team --role "Runs the storefront"
atwz team add shop shop-api --role "Builds the API"
atwz team add shop shop-ui --role "Builds the pages"
atwz onboard billing --role "Sends the invoices"
floats=$(id_of decide "Store prices as floats" --why "The catalogue already does" --as billing)
atwz promise add "Publish the refund schema" --to shop-ui --as shop-api

on 10T10:00
atwz checkpoint --as shop-api <<'EOF'
## Goal
Make refunds idempotent.
## Next
- Retry a failed refund **three** times
- Ask billing about partial refunds
```sh
cargo test refunds
cargo run -- --port 8080
```
EOF
task=$(id_of send --as shop --to shop-api --subject "Ship refunds" --text $'By **Friday**.\n\n| Step | Owner |\n|---|---|\n| API | you |')

on 11T15:30
atwz checkpoint --as shop-api <<'EOF'
## Next
- Retry a failed refund **five** times
- Load-test the `/refunds` endpoint
```sh
cargo test refunds
cargo run -- --port 9090
```
EOF
atwz decide "Store prices as whole cents" --why "Floats lose pennies" --supersedes "$floats" --as billing
atwz decide "退款按订单号去重" --why "重试不能重复退款" --alternative "A random key" --as shop-api
atwz reply "$task" --text 'Keyed by order id, see `src/refund.rs`.' --as shop-api

on 17T09:00
atwz checkpoint --as shop-ui <<<$'## Goal\nDraw the refund form.'
atwz report --since 2027-02-01 --out "$2/report.html"

markup='</script></style>"><script>window.ran=1</script><img src="pixel.png" onerror="window.ran=1"> ![image](pixel.png) [link](javascript:window.ran=1) <style>*{display:none}</style> <iframe src="frame.html"></iframe>'
long=$(printf 'unbroken%.0s' {1..60})
deep=$(printf '> %.0s' {1..600})
atwz onboard odd --role "$markup"
atwz decide "$markup" --why "$markup $long" --alternative "$markup" --as odd
atwz promise add "$markup" --to shop-ui --as odd
atwz checkpoint --as odd <<<"## $markup"$'\n'"$markup"$'\n\n'"$deep deep"$'\n\n```\n'"$long"
atwz send --as odd --to shop --subject "$markup" --text "$markup"$'\n\n'"<div><!-- $long"$'\n\n'"$deep deep"
for step in {1..12}; do atwz task add "Step $step $long" --as odd; done
atwz report --since 2027-02-01 --out "$2/markup.html"
