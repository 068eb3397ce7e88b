//! What banks call things, in French, English, German, Dutch, Spanish and Italian.

/// Lower-case words without accents or punctuation.
pub fn fold(text: &str) -> Vec<String> {
    let mut folded = String::with_capacity(text.len());
    for c in text.chars().flat_map(char::to_lowercase) {
        match c {
            'à'..='å' => folded.push('a'),
            'ç' => folded.push('c'),
            'è'..='ë' => folded.push('e'),
            'ì'..='ï' => folded.push('i'),
            'ñ' => folded.push('n'),
            'ò'..='ö' => folded.push('o'),
            'ù'..='ü' => folded.push('u'),
            'ß' => folded.push_str("ss"),
            '\u{300}'..='\u{36f}' => {}
            _ => folded.push(if c.is_ascii_alphanumeric() { c } else { ' ' }),
        }
    }
    // German is also written with `ae` for `ä`.
    folded
        .split_whitespace()
        .map(|word| {
            word.replace("ae", "a")
                .replace("oe", "o")
                .replace("ue", "u")
        })
        .collect()
}

/// Whether a folded word is in a list of words, which may be spelled with `ae`, `oe` and `ue`.
pub fn is_in(list: &str, word: &str) -> bool {
    rank(list, word).is_some()
}

/// Where a folded word stands in a list.
pub fn rank(list: &str, word: &str) -> Option<usize> {
    list.as_bytes()
        .split(|byte| *byte == b' ')
        .position(|known| {
            if known.first() != word.as_bytes().first() {
                return false;
            }
            let mut last = 0;
            known
                .iter()
                .copied()
                .filter(|byte| {
                    !matches!(
                        (std::mem::replace(&mut last, *byte), byte),
                        (b'a' | b'o' | b'u', b'e')
                    )
                })
                .eq(word.bytes())
        })
}

/// The currency that a word or a sign names. `$` names several.
pub fn currency(text: &str) -> Option<&'static str> {
    const CODES: &str = "EUR USD GBP CHF CAD AUD NZD JPY SEK NOK DKK PLN CZK HUF RON MXN SGD HKD ZAR INR CNY BRL XOF XPF";
    match text.to_ascii_uppercase().as_str() {
        "€" | "EURO" | "EUROS" => Some("EUR"),
        "£" => Some("GBP"),
        code => CODES.split(' ').find(|known| *known == code),
    }
}

/// The first currency that a text names.
pub fn currency_in(text: &str) -> Option<&'static str> {
    text.matches(['€', '£'])
        .chain(text.split(|c: char| !c.is_alphabetic()))
        .find_map(currency)
}

/// Whether a direction means money out.
pub fn is_out(text: &str) -> Option<bool> {
    const OUT: &str = "d db dr dbit debit debet debito s soll af out outgoing debe cargo gasto dare addebito uscita \
                       sortie depense withdrawal belastung lastschrift ausgang ausgabe";
    const IN: &str = "c cr crdt credit credito h haben bij in incoming haber abono ingreso a avere accredito entrata \
                      entree recette deposit gutschrift eingang einnahme";
    let word = fold(text).concat();
    match text {
        "-" => Some(true),
        "+" => Some(false),
        _ => is_in(OUT, &word)
            .then_some(true)
            .or_else(|| is_in(IN, &word).then_some(false)),
    }
}

/// Whether a status means that the entry is not booked.
pub fn is_unbooked(text: &str) -> bool {
    const STATUSES: &str = "pending processing authorised authorized declined reverted reversed cancelled canceled \
                            failed enattente encours avenir refuse refusee annule annulee rejete rejetee vorgemerkt \
                            umsatzvorgemerkt offen ausstehend abgelehnt inbehandeling inafwachting gereserveerd \
                            geweigerd pendiente retenido rechazado insospeso inattesa noncontabilizzato \
                            dacontabilizzare rifiutato";
    is_in(STATUSES, &fold(text).concat())
}

/// Whether a title says that the file is a bill.
pub fn names_a_bill(text: &str) -> bool {
    const BILLS: &str = "invoice invoices facture factures rechnung rechnungsnummer factuur factuurnummer factura \
                         fattura devis quotation receipt";
    fold(text).iter().any(|word| is_in(BILLS, word))
}

/// What a row that is no transaction stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Summary {
    Opening,
    Closing,
    /// A balance whose date must tell which end it is.
    Balance,
    /// What may be spent, which is not what was booked.
    Available,
    Total,
}

const BALANCE: &str = "solde balance saldo kontostand kontosaldo buchsaldo tagessaldo";
const OPENING_BALANCE: &str =
    "anfangssaldo anfangsbestand eroffnungssaldo startsaldo beginsaldo saldovortrag";
const CLOSING_BALANCE: &str = "endsaldo endbestand schlusssaldo abschlusssaldo eindsaldo";
const OPENING: &str = "ancien initial precedent debut ouverture opening beginning starting start previous brought \
                       alter letzter vorig oud begin inicial anterior iniziale precedente";
const CLOSING: &str = "nouveau final fin cloture actuel closing ending end new current carried neuer aktueller \
                       nieuw eind actual finale attuale";
const TOTAL: &str =
    "total totaux totals subtotal summe gesamt gesamtsumme totaal totale totali totales suma sum";
const AVAILABLE: &str = "available disponible disponibile verfugbarer beschikbaar";
const FILLER: &str = "a al am as at au d de del dei der des di du en for forward il in l la le of on op per the \
                      van vom zum account compte comptable contabile contable crediteur debiteur date ledger \
                      statement period periode periodo mois month general sous operations mouvements transactions \
                      movimenti movimientos umsatze mutaties debit debits credit credits soll haben af bij entrate \
                      uscite cargos abonos courant bancaire bank arrete booked n no nr numero number pm minuit midi";
const FORECAST: &str =
    "previsionnel previsionnelle venir valeur instantane forecast projected pending";

/// Whether a text has a word for a balance.
pub fn names_balance(text: &str) -> bool {
    fold(text).iter().any(|word| is_balance(word))
}

/// Whether a text begins with a balance's name, as "Nouveau solde" does and "VIR SOLDE" does not.
pub fn opens_with_balance(text: &str) -> bool {
    let qualifies = |word: &&String| {
        [OPENING, CLOSING, AVAILABLE, FORECAST]
            .iter()
            .any(|list| is_in(list, word))
    };
    fold(text)
        .iter()
        .find(|word| !qualifies(word))
        .is_some_and(|word| is_balance(word))
}

fn is_balance(word: &str) -> bool {
    [BALANCE, OPENING_BALANCE, CLOSING_BALANCE]
        .iter()
        .any(|list| is_in(list, word))
}

/// Whether a balance's label says that it is not the booked one.
pub fn is_other_balance(label: &str) -> bool {
    fold(label)
        .iter()
        .any(|word| is_in(AVAILABLE, word) || is_in(FORECAST, word))
}

/// Whether a word that gives a balance's side means that the holder owes it.
pub fn is_overdrawn(word: &str) -> Option<bool> {
    const OWED: &str = "debiteur debit dr overdrawn soll debet deudor debitore";
    const HELD: &str = "crediteur credit cr haben acreedor creditore";
    let word = fold(word).concat();
    is_in(OWED, &word)
        .then_some(true)
        .or_else(|| is_in(HELD, &word).then_some(false))
}

/// Whether digits after a text are a number: always after "n°", and after "compte" if nothing parts them.
pub fn announces_number(text: &str, is_adjacent: bool) -> bool {
    fold(text).last().is_some_and(|word| {
        is_in("n no nr numero number", word)
            || is_adjacent && is_in("compte courant account konto", word)
    })
}

/// Reads a label such as "Solde au 31/01/2025". Every word must fit, since "TOTAL ENERGIES" and "SOLDE FACTURE 12" are
/// payments. The flag tells whether it is more than a bare "Total" or "Solde", which may be one too.
pub fn summary(label: &str) -> Option<(Summary, bool)> {
    let words = fold(label);
    let is_figure = |word: &str| {
        word.bytes().all(|byte| byte.is_ascii_digit()) || gate_values::month_named(word).is_some()
    };
    let lists = [
        BALANCE,
        OPENING_BALANCE,
        CLOSING_BALANCE,
        OPENING,
        CLOSING,
        TOTAL,
        AVAILABLE,
        FILLER,
    ];
    if !words.iter().all(|word| {
        is_figure(word) || currency(word).is_some() || lists.iter().any(|list| is_in(list, word))
    }) {
        return None;
    }
    let has = |list: &str| words.iter().any(|word| is_in(list, word));
    let is_plain = words
        .iter()
        .filter(|word| !is_figure(word) && currency(word).is_none())
        .count()
        > 1;
    match () {
        () if has(OPENING_BALANCE) || has(BALANCE) && has(OPENING) => {
            Some((Summary::Opening, true))
        }
        () if has(TOTAL) => Some((Summary::Total, is_plain)),
        () if has(BALANCE) && has(AVAILABLE) => Some((Summary::Available, true)),
        () if has(CLOSING_BALANCE) || has(BALANCE) && has(CLOSING) => {
            Some((Summary::Closing, true))
        }
        () if has(BALANCE) => Some((
            Summary::Balance,
            has("au al am vom per op as at on kontostand tagessaldo"),
        )),
        () => None,
    }
}
