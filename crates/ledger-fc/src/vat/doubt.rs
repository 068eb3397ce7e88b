//! Why an invoice cannot be classified, and what would settle it.

use gate_core::{Lang, Text};
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Doubt {
    NoDate,
    UnknownType,
    IssuedDraft,
    Abandoned,
    ClosedUnpaid,
    Payments,
    Totals,
    TaxOffRate,
    UnknownRate,
    NoNature,
    NoCountry,
    UntaxedSale,
    NoVatNumber,
    UntaxedPurchase,
    Import,
    ForeignVat,
    TaxedReverseCharge,
}

const MEND: Text = Text::new(
    "Mend it in the books. Or name it in `left_out`, and give its amounts with `declared`.",
    "Corrigez-la dans les comptes. Sinon, nommez-la dans `left_out` et donnez ses montants avec \
     `declared`.",
);

impl Doubt {
    pub fn cause(self, lang: Lang) -> &'static str {
        let (english, french) = match self {
            Self::NoDate => ("no date", "pas de date"),
            Self::UnknownType => ("an unknown type or status", "type ou état inconnu"),
            Self::IssuedDraft => (
                "a draft, though numbered or paid",
                "brouillon, bien que numéroté ou réglé",
            ),
            Self::Abandoned => (
                "abandoned with no credit note, so its VAT still counts",
                "abandon sans avoir, donc sa TVA compte encore",
            ),
            Self::ClosedUnpaid => (
                "marked as paid, with no payment to date its VAT",
                "classée payée, sans règlement qui date sa TVA",
            ),
            Self::Payments => (
                "a payment with no date, of the wrong sign, or from an unknown credit",
                "un règlement sans date, de signe contraire, ou issu d'un crédit inconnu",
            ),
            Self::Totals => (
                "the lines do not add up to the totals",
                "la somme des lignes ne donne pas les totaux",
            ),
            Self::TaxOffRate => (
                "a line's VAT does not fit its rate",
                "la TVA d'une ligne ne correspond pas à son taux",
            ),
            Self::UnknownRate => (
                "a rate that is not on the CA3",
                "un taux qui ne figure pas sur la CA3",
            ),
            Self::NoNature => (
                "a line is neither goods nor a service",
                "une ligne n'est ni un bien ni un service",
            ),
            Self::NoCountry => (
                "no VAT, and the party has no country",
                "pas de TVA, et le tiers n'a pas de pays",
            ),
            Self::UntaxedSale => ("a sale in France without VAT", "vente en France sans TVA"),
            Self::NoVatNumber => (
                "a sale without VAT to a customer in the EU who has no VAT number",
                "vente sans TVA à un client de l'UE sans numéro de TVA",
            ),
            Self::UntaxedPurchase => (
                "bought abroad without VAT, and not marked as reverse-charged",
                "achat à l'étranger sans TVA, non marqué en autoliquidation",
            ),
            Self::Import => (
                "an import, whose VAT rests on its customs value",
                "importation, dont la TVA repose sur la valeur en douane",
            ),
            Self::ForeignVat => (
                "VAT from a supplier abroad who has no French VAT number",
                "TVA d'un fournisseur étranger sans numéro de TVA français",
            ),
            Self::TaxedReverseCharge => (
                "reverse-charged, yet it bears VAT",
                "en autoliquidation, et pourtant facturée avec TVA",
            ),
        };
        Text::new(english, french).get(lang)
    }

    pub fn remedy(self, lang: Lang) -> &'static str {
        let remedy = match self {
            Self::Abandoned => Text::new(
                "Book a credit note, or name it in `left_out` if it was never sent. Acknowledge \
                 this if its VAT is due.",
                "Passez un avoir, ou nommez-la dans `left_out` si elle n'a jamais été envoyée. \
                 Acquittez ce constat si sa TVA est due.",
            ),
            Self::ClosedUnpaid => Text::new(
                "Book its payment, or acknowledge this if none came in the period.",
                "Saisissez son règlement, ou acquittez ce constat s'il n'y en a pas eu sur la \
                 période.",
            ),
            Self::NoCountry => Text::new(
                "Give the party its country, or name it in `exempt`.",
                "Renseignez le pays du tiers, ou nommez-le dans `exempt`.",
            ),
            Self::UntaxedSale => Text::new(
                "If it is exempt, or its buyer declares the VAT, name it in `exempt`.",
                "Si elle est exonérée, ou autoliquidée par le client, nommez-la dans `exempt`.",
            ),
            Self::NoVatNumber => Text::new(
                "Give the customer its VAT number, or name it in `exempt`.",
                "Renseignez le numéro de TVA du client, ou nommez-le dans `exempt`.",
            ),
            Self::UntaxedPurchase => Text::new(
                "Name it in `reverse_charge`, or in `exempt` if it owes no French VAT.",
                "Nommez-le dans `reverse_charge`, ou dans `exempt` s'il ne doit aucune TVA \
                 française.",
            ),
            Self::Import => Text::new(
                "Name it in `reverse_charge` if the bill is that value. Otherwise name it in \
                 `exempt`, and give the customs' amounts with `declared`.",
                "Nommez-la dans `reverse_charge` si la facture est cette valeur. Sinon, nommez-la \
                 dans `exempt` et donnez les montants de la douane avec `declared`.",
            ),
            Self::ForeignVat => Text::new(
                "Name it in `french_vat`, or in `not_deductible` if the VAT is foreign.",
                "Nommez-le dans `french_vat`, ou dans `not_deductible` si la TVA est étrangère.",
            ),
            _ => MEND,
        };
        remedy.get(lang)
    }
}
