//! A PDF's page against its embedded XML.

use gate_core::{Report, Verdict};
use serde_json::json;

use crate::{check, rules, run};

const XML: &str = r#"<CrossIndustryInvoice xmlns="urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100">
<SupplyChainTradeTransaction><ApplicableHeaderTradeSettlement><SpecifiedTradeSettlementHeaderMonetarySummation>
<GrandTotalAmount>120.00</GrandTotalAmount>
</SpecifiedTradeSettlementHeaderMonetarySummation></ApplicableHeaderTradeSettlement></SupplyChainTradeTransaction>
</CrossIndustryInvoice>"#;

/// Checks one claim against a page of these lines, whose XML gives a total of 120.
fn check_page(lines: &[&str], name: &str, value: &str) -> Report {
    let shown = Vec::from_iter(lines.iter().map(|line| format!("({line}) Tj 0 -14 Td")));
    let drawn = format!("BT /F 12 Tf 50 300 Td {} ET", shown.join(" "));
    let pdf = format!(
        "%PDF-1.7\n\
         1 0 obj\n<</Type/Catalog/Pages 2 0 R\
         /Names<</EmbeddedFiles<</Names[(factur-x.xml)<</EF<</F 5 0 R>>>>]>>>>>>\nendobj\n\
         2 0 obj\n<</Type/Pages/Kids[3 0 R]/Count 1>>\nendobj\n\
         3 0 obj\n<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 400]/Contents 4 0 R\
         /Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>\nendobj\n\
         4 0 obj\n<</Length {}>>\nstream\n{drawn}\nendstream\nendobj\n\
         5 0 obj\n<</Length {}>>\nstream\n{XML}\nendstream\nendobj\n\
         trailer\n<</Root 1 0 R>>\n%%EOF\n",
        drawn.len(),
        XML.len()
    );

    let claims = json!({"fields": [{"name": name, "kind": "text", "value": value}]});
    run(check(&claims, &pdf))
}

#[test]
fn the_xml_is_wrong_if_the_page_plainly_gives_another_total() {
    for (name, value) in [("total", "150.00"), ("seller", "Acme")] {
        let report = check_page(&["Acme", "Grand total 150.00"], name, value);
        assert_eq!(rules(&report), ["xml-mismatch"]);
    }

    let agreeing = check_page(&["Acme", "Grand total 120.00"], "total", "120.00");
    assert_eq!(agreeing.verdict(), Verdict::Pass);
}

#[test]
fn a_total_that_was_missed_on_the_page_is_not_held_against_the_xml() {
    let in_words = ["Acme", "Chair 80.00", "One hundred and twenty in all"];

    let claimed = check_page(&in_words, "total", "120.00");
    assert_eq!(rules(&claimed), ["unanchored"]);

    let unclaimed = check_page(&in_words, "seller", "Acme");
    assert_eq!(rules(&unclaimed), ["xml-unconfirmed"]);
    assert_ne!(unclaimed.verdict(), Verdict::Fail);

    let another = check_page(&in_words, "total", "80.00");
    assert_eq!(rules(&another), ["xml-unconfirmed"]);
    assert_eq!(another.verdict(), Verdict::Fail);
}
