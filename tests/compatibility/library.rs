//! The library's whole interface. It must keep compiling as it is written here.

use atwz::{Error, Receipt, Zone};

use crate::sandbox::{Sandbox, assert_says};

#[test]
fn the_library_and_the_program_share_a_zone() -> Result<(), Error> {
    fn is_shareable<T: Send + Sync + 'static>() {}
    is_shareable::<(Zone, Receipt, Error)>();

    let sandbox = Sandbox::with_team();
    let zone = Zone::open(sandbox.dir.join("src"))?;
    zone.onboard("search", "Keeps search quick")?;
    assert_eq!(zone.agents()?, ["billing", "search", "shop", "shop-api", "shop-ui"]);

    let secret = format!("ghp_{}", "a1B2".repeat(9));
    let Receipt { commit, notes, .. } =
        zone.checkpoint("search", &format!("## Goal\nIndex with {secret}."))?;
    assert_eq!(commit, Some(sandbox.tip()));
    assert_says(&notes.concat(), &["redacted"]);
    zone.decide("search", "Use bigrams", "Short words")?;
    assert_eq!(zone.save()?.commit, None);
    assert_says(&zone.brief("search")?, &["Index with REDACTED", "Use bigrams"]);
    assert_says(&zone.recall("why bigrams?")?, &["Use bigrams", "Short words"]);
    assert_says(&sandbox.ok("log search --decisions"), &["Use bigrams"]);

    let error = zone.brief("serch").unwrap_err();
    assert_eq!(
        (error.to_string().as_str(), error.hint()),
        ("there is no agent \"serch\"", Some("did you mean search?"))
    );
    assert_eq!(Zone::init(&sandbox.dir)?.agents()?.len(), 5);
    Ok(())
}
