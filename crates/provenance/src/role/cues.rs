//! The words of labels, folded, in English, French, German, Dutch, Spanish and Italian. `*` lets a word go on.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Cue {
    Total,
    Grand,
    Gross,
    Including,
    Net,
    Base,
    Subtotal,
    Tax,
    ToPay,
    Remaining,
    Paid,
    Extra,
    After,
    Exempt,
    Date,
    Issued,
    Due,
    OtherDate,
    Invoice,
    OtherInvoice,
    OtherReference,
    Buyer,
    Seller,
    Debited,
    NumberSign,
}

const WORDS: [(Cue, &str); 25] = [
    (Cue::NumberSign, "n|no|nr|num|number|numero|*nummer"),
    (
        Cue::Total,
        "total*|*summe|totaal*|*totaal|sum|gesamt|insgesamt",
    ),
    (
        Cue::Grand,
        "grand total|invoice total|total invoice*|invoice amount|total amount|gesamtbetrag|gesamtsumme|gesamtpreis|rechnungsbetrag|\
        rechnungssumme|rechnungstotal|endbetrag|endsumme|summe gesamt|total general|montant total|total factur*|total de la factur*|importe total|\
        totale fattura|totale documento|totale complessivo|importo totale|factuurbedrag|factuurtotaal|totaalbedrag|eindtotaal|montant de la facture",
    ),
    (
        Cue::Gross,
        "ttc|tvac|*brutto*|gross|toutes taxes|iva inclu*|iva compres*|con iva|with tax|with vat|after tax|lordo|tva compris*|tva inclus*",
    ),
    (Cue::Including, "incl*|inkl*|inc|einschl*"),
    (
        Cue::Net,
        "ht|htva|hors taxe*|hors tva|excl*|exkl*|ex vat|ex tax|ex btw|exc vat|ohne ust|ohne mwst|ohne umsatzsteuer|ohne mehrwertsteuer|*netto*|net|\
        neto|before tax*|before vat|without vat|without tax|pre tax|untaxed|avant taxe*|sin iva|iva esclusa|senza iva|base imponible|imponibile|zonder btw",
    ),
    (
        Cue::Base,
        "base|*basisbetrag|basis|taxable|grondslag|bemessungsgrundlage|assiette",
    ),
    (
        Cue::Subtotal,
        "subtota*|sub total*|sous total|zwischensumme|zwischentotal|positionssumme|warenwert|ubertrag|line total|total ligne*",
    ),
    (
        Cue::Tax,
        "tva|vat|tax|taxes|taxe|mwst|ust|*umsatzsteuer*|*mehrwertsteuer*|steuer|steuern|steuerbetrag|btw*|iva|imposta|imposte|impuesto*|gst|hst|cuota",
    ),
    (
        Cue::ToPay,
        "a payer|a regler|montant du|total du|solde du|amount due|total due|balance due|payable|to pay|please pay|zahlbetrag|zahlungsbetrag|\
        zu zahlen*|offener betrag|te betalen|te voldoen|a pagar|da pagare|a pagare",
    ),
    (
        Cue::Remaining,
        "reste|restant*|solde|balance|outstanding|remaining|offen*|rest|restbetrag|pendiente|residuo|resterend*|openstaand*",
    ),
    (
        Cue::Paid,
        "paid|paye|payes|regle|verse|verses|deja|bezahlt|gezahlt|bereits|erhalten*|betaald|pagado|pagato|prepaid|acompte*|deposit*|anzahlung*|aanbetaling|anticipo|acconto|payment received|payment|payments|paiement|reglement",
    ),
    (
        Cue::Extra,
        "remise*|rabais|escompte|discount*|*rabatt*|skonto|*nachlass|abschlag*|zuschlag*|korting|\
        descuento*|sconto|shipping|freight|postage|frais|port|versand*|verzend*|envio|spedizione|unit price|unitaire|pu|einzelpreis|\
        nettopreis|stuckpreis|unitario|capital*|stammkapital|indemnite|penalit*|previous|precedent*|quantit*|qty|qte|menge|aantal|cantidad|retencion|\
        irpf|ritenuta|bollo|devis|quote|angebot*|fee|fees|gewicht|weight|poids",
    ),
    (
        Cue::After,
        "apres|after|nach|incl*|inkl*|compris*|despues|dopo|na",
    ),
    (
        Cue::Exempt,
        "non applicable|293 b|293b|exoner*|autoliquid*|exempt*|reverse charge|no vat|not vat|not registered|zero rated|steuerfrei*|kleinunternehm*|\
        steuerschuldner*|keine umsatzsteuer|verlegd|vrijgesteld|exent*|esente|non imponibile|forfettario",
    ),
    (Cue::Date, "date|dated|datum|fecha|data"),
    (
        Cue::Issued,
        "invoice date|date of invoice|issue*|billing date|date de facture|date de la facture|date facture|date de facturation|emission|emise|emis|\
        rechnungsdatum|rechnungs|belegdatum|ausstellung*|ausgestellt|factuurdatum|fecha factura|fecha de factura|fecha de la factura|emision|expedicion|\
        data fattura|data documento|emissione|tax point|date de l avoir",
    ),
    (
        Cue::Due,
        "due|pay by|pay before|payable|remit|echeance*|date limite|a payer avant|a regler|au plus tard|*fallig*|*faellig*|zahlbar|zahlungsziel|\
        zu zahlen|uberweisen|verval*|uiterlijk|te betalen|betalen voor|vencimiento|vence|fecha limite|scadenz*|date de reglement|date de paiement|exigib*|prelev*|payment date|zahlungsdatum|ohne abzug|fecha de cargo|fecha de pago|betaaldatum|entro",
    ),
    (
        Cue::OtherDate,
        "livr*|deliver*|ship*|liefer*|leistung*|lever*|entrega|consegna|command*|order*|bestel*|auftrag*|pedido|ordine|period*|*zeitraum|\
        prestation|debut|fin|skonto|escompte|discount|devis|quote|angebot*|contra*|vertrag*|paid|paye|bezahlt|printed|impression|service date|recu|received|operacion|next|prochain*|nachste*|volgende|proxim*|prossim*|supply",
    ),
    (
        Cue::Invoice,
        "invoice*|factur*|*rechnung*|factuur*|fattura|avoir|credit note|gutschrift*|creditnota|inv|bill no|bill number|beleg*|receipt",
    ),
    (
        Cue::OtherInvoice,
        "liee|associee*|d origine|initiale|original invoice|related|preceding|sur facture|sur la facture|zur rechnung|zu rechnung|\
        for invoice|against invoice|ursprung*|rectificada|ref facture|abzgl|annule et remplace",
    ),
    (
        Cue::OtherReference,
        "command*|order*|po|p o|bc|bestel*|auftrag*|pedido|ordine|client|cliente|customer|kunde*|kd|klant*|debit*|account|compte|contra*|\
        vertrag*|livraison|deliver*|liefer*|albaran|ddt|devis|quot*|angebot*|offerte|siren|siret|tel*|phone|fax|votre|vos|your|ihr|ihre|uw|marche|\
        mandat*|tva|vat|ust|btw|iva|iban|steuer*|kvk|projet|project|projekt*|acheteur|buyer",
    ),
    (
        Cue::Buyer,
        "client|cliente|customer|buyer|acheteur|destinataire|facture a|facturer a|adresse de facturation|bill to|billed to|invoice to|sold to|\
        ship to|kunde*|kaufer*|*empfanger|klant*|afnemer|comprador|facturar a|destinatario|committente|cessionario|spett*|votre|vos|your|ihre|uw|\
        representant fiscal|tax rep*|fiskalvertreter",
    ),
    (
        Cue::Seller,
        "seller|supplier|vendor|from|our|vendeur|fournisseur|emetteur|notre|nos|verkaufer*|lieferant|rechnungsersteller|rechnungssteller|\
        unsere|leverancier|ons|onze|proveedor|emisor|fornitore|cedente|capital|rcs|handelsreg*|geschaftsf*|registered",
    ),
    (
        Cue::Debited,
        "von ihrem|ihr konto|ihre iban|votre compte|votre iban|your account|your iban|uw rekening|su cuenta|debite|debited|debtor|debiteur",
    ),
];

static MATCHER: LazyLock<(Option<AhoCorasick>, Vec<Cue>)> = LazyLock::new(|| {
    let all = WORDS.iter().flat_map(|(cue, words)| {
        words.split('|').map(move |word| {
            (
                format!(" {word} ").replace(" *", "").replace("* ", ""),
                *cue,
            )
        })
    });
    let (patterns, cues): (Vec<String>, _) = all.unzip();
    (
        AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .prefilter(false)
            .build(patterns)
            .ok(),
        cues,
    )
});

/// The cues in a text.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Cues(u32);

impl Cues {
    pub(super) fn of(folded: &[char]) -> Self {
        let mut text = String::from(" ");
        for letter in folded {
            // The dots of `T.T.C.` part nothing.
            let is_initial = *letter == '.'
                && text.len() >= 2
                && (text.chars().nth_back(1) == Some(' ')
                    || text.ends_with(" tt")
                    || text.ends_with(" tv")
                    || text.ends_with(" iv"));
            match letter.is_alphanumeric() {
                true => text.push(*letter),
                false if *letter == '#' => text.push_str(" no "),
                false
                    if is_initial && !text.ends_with(" n") && !text.ends_with(" p")
                        || text.ends_with(' ') => {}
                false => text.push(' '),
            }
        }
        text.push(' ');
        let (matcher, cues) = &*MATCHER;
        let found = matcher
            .iter()
            .flat_map(|matcher| matcher.find_overlapping_iter(&text));
        // As a letter is dated: "Lyon, le".
        let last_clause = folded
            .rsplit(|letter| *letter == ',')
            .next()
            .filter(|clause| clause.len() < folded.len().min(7));
        let dateline = last_clause.is_some_and(|clause| {
            ["le", "den", "am", "il", "li", "a"].contains(&String::from_iter(clause).trim())
        });
        // "VAT on 200" gives the base.
        let is_base = [
            " on ", " sur ", " auf ", " von ", " over ", " sobre ", " su ",
        ]
        .iter()
        .any(|word| text.ends_with(word))
            && folded.contains(&'%');
        let cues = found
            .filter_map(|found| cues.get(found.pattern().as_usize()))
            .chain(dateline.then_some(&Cue::Date))
            .chain(is_base.then_some(&Cue::Base));
        Self(cues.fold(0, |all, cue| all | 1 << *cue as u32))
    }

    pub(super) fn has(self, cue: Cue) -> bool {
        self.0 & 1 << cue as u32 != 0
    }
}
