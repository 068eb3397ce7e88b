//! What a column's heading means.

use super::words;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Date,
    ValueDate,
    Amount,
    Debit,
    Credit,
    Direction,
    /// The kind of payment, which some banks use for the direction.
    Kind,
    Balance,
    Currency,
    Status,
    Account,
    /// The holder's or the counterparty's.
    SomeAccount,
    Counterparty,
    Payer,
    Payee,
    CounterpartyAccount,
    Reference,
    Text,
    /// Found in bills and ledgers, and seldom in statements.
    Foreign,
    Ignored,
    Unknown,
}

/// Headings without spaces, linking words or currency. Of two columns with one role, the earlier name wins.
const HEADINGS: &[(Role, &str)] = &[
    (
        Role::Date,
        "datecomptabilisation datecomptable bookingdate bookeddate postingdate postdate posteddate dateposted \
         buchungstag buchungsdatum boekingsdatum boekdatum fechacontable fcontable datacontabile dataregistrazione \
         completeddate datecompleted settlementdate date datum fecha data dateoperation dateop operationdate \
         transactiondate transdate transactiedatum uitvoeringsdatum fechaoperacion foperacion dataoperazione buchung \
         belegdatum starteddate datestarted",
    ),
    (
        Role::ValueDate,
        "datevaleur dateval valuedate valutadatum wertstellung wertstellungsdatum wertstellungstag valutadate \
         rentedatum interestdate fechavalor fvalor datavaluta valuta wert valeur valor value",
    ),
    (
        Role::Amount,
        "amount montant betrag bedrag importe importo transactionamount montantoperation umsatz transactiebedrag \
         buchungsbetrag montanttotalttc totalamountinclvat netamount monto cantidad somme mutatie",
    ),
    (
        Role::Debit,
        "debit debits debitamount amountdebit montantdebit moneyout paidout out outflow withdrawal withdrawals \
         withdrawalamount sortie sorties depense depenses soll betragsoll belastung belastungen lastschrift ausgang \
         ausgaben af afschrijving debet uit debe cargo cargos debito gastos dare addebiti addebito uscite uscita \
         importodare",
    ),
    (
        Role::Credit,
        "credit credits creditamount amountcredit montantcredit moneyin paidin in inflow deposit deposits \
         depositamount entree entrees recette recettes haben betraghaben gutschrift gutschriften eingang einnahmen bij \
         bijschrijving haber abono abonos credito ingreso ingresos avere accrediti accredito entrate entrata \
         importoavere",
    ),
    (
        Role::Direction,
        "afbij bijaf debitcredit creditdebit debitorcredit creditordebit debetcredit creditdebet creditdebitindicator \
         debitcreditindicator cdtdbtind dc cd drcr crdr sh sollhaben sollhabenkennzeichen dh debehaber cargoabono da \
         dareavere sens direction side inout richtung richting signo segno signe sign",
    ),
    (
        Role::Kind,
        "type transactiontype typeoperation typetransaction operationtype typ art umsatzart umsatztyp vorgang \
         mutatiesoort soort tipo tipomovimiento tipooperazione",
    ),
    (
        Role::Balance,
        "balance solde saldo runningbalance runningbal kontostand saldonachbuchung saldonamutatie saldonatrn \
         disponible resultingbalance accountbalance eindsaldo endsaldo saldocontabile soldecomptable",
    ),
    (
        Role::Currency,
        "currency devise waehrung munt muntsoort moneda divisa ccy paymentcurrency monnaie",
    ),
    (Role::Status, "status state statut etat estado stato info"),
    (
        Role::Account,
        "ibanauftragskonto auftragskonto ibancompte accountiban ibankontoinhaber ibanbban rekening rekeningnummer \
         numerocompte ncompte accountnum compte account cuenta conto",
    ),
    (
        Role::SomeAccount,
        "iban kontonummeriban accountnumber kontonummer konto",
    ),
    (
        Role::Counterparty,
        "counterparty counterpartyname nomcontrepartie contrepartie tiers partnername namezahlungsbeteiligter \
         auftraggeberempfaenger empfaengerauftraggeber auftraggeberbeguenstigter beguenstigterauftraggeber \
         beguenstigterzahlungspflichtiger empfaengerzahlungspflichtiger naamtegenpartij tegenpartij naamomschrijving \
         namedescription contraparte controparte merchant name naam nom nombre",
    ),
    (
        Role::Payer,
        "payer payername emetteur donneurordre auftraggeber zahlungspflichtiger ordenante ordinante",
    ),
    (
        Role::Payee,
        "payee payeename beneficiary beneficiaryname beneficiaire empfaenger zahlungsempfaenger zahlungsempfaengerin \
         beguenstigter begunstigde beneficiario",
    ),
    (
        Role::CounterpartyAccount,
        "counterpartyiban counterpartyaccount ibancontrepartie comptecontrepartie partneriban ibanzahlungsbeteiligter \
         gegenkonto tegenrekening tegenrekeningibanbban tegenrekeningnummer payeeaccountnumber beneficiaryiban \
         ibanbeneficiaire ibancontroparte",
    ),
    (
        Role::Reference,
        "reference ref id transactionid transferwiseid wiseid paymentreference referencenumber endtoendid identifiant \
         identifianttransaction checknumber chequenumber numerocheque referenz kundenreferenz kundenreferenzendtoend \
         mandatsreferenz sammlerreferenz glaeubigerid referentie transactiereferentie betalingskenmerk \
         machtigingskenmerk referencia riferimento",
    ),
    (
        Role::Text,
        "description libelle libelleoperation libellesimplifie label intitule motif communication detail details memo \
         narrative particulars transactiondescription text note notes informationscomplementaires verwendungszweck \
         buchungstext beschreibung omschrijving mededelingen mededeling concepto descripcion movimiento observaciones \
         descrizione causale dettagli operazione",
    ),
];

/// Headings that are not listed, by how they begin.
const BEGINNINGS: &[(Role, &str)] = &[
    (
        Role::Foreign,
        "quantit qty qte menge anzahl aantal unitprice prix einzelpreis preis prijs precio prezzo price invoice \
         facture nfacture numerofacture datefacture rechnung factuur factura fechafactura fattura datafattura duedate \
         dateecheance echeance fallig vervaldatum vencimiento scadenza vat tva mwst btw iva montantht totalht journal \
         ecriture piece hours heures fingerprint empreinte",
    ),
    (
        Role::Ignored,
        "categor kategor souscategor subcategor pointage bic swift",
    ),
    (
        Role::ValueDate,
        "datevaleur valuedate fechavalor datavaluta",
    ),
    (Role::Date, "date datum fecha data buchungstag"),
    (
        Role::Debit,
        "debitamount debits withdrawal montantdebit importecargo bedragaf",
    ),
    (
        Role::Credit,
        "creditamount credits deposit montantcredit importeabono bedragbij",
    ),
    (Role::Amount, "amount montant betrag bedrag importe importo"),
    (Role::Balance, "balance solde saldo"),
    (
        Role::Text,
        "libelle description omschrijving descri verwendungszweck concepto",
    ),
];

/// The role, and a rank among the columns that have it, lowest first.
pub fn role(heading: &str) -> (Role, usize) {
    const LINKS: &str = "de d du la l le en of the del di della van utc local jjmmaaaa ddmmyyyy";
    if heading.len() > 80 {
        return (Role::Unknown, 0);
    }
    let all = words::fold(heading);
    let mut kept = Vec::from_iter(
        all.iter()
            .map(String::as_str)
            .filter(|word| !words::is_in(LINKS, word)),
    );
    if let Some(at) = kept.iter().position(|word| words::currency(word).is_some()) {
        kept.remove(at);
    }
    // "Betrag in EUR", though not "Paid in (GBP)".
    let without_in = kept.strip_suffix(&["in"]).unwrap_or(&kept).concat();
    let names = [all.concat(), kept.concat(), without_in];
    let listed = names.iter().find_map(|name| {
        HEADINGS
            .iter()
            .find_map(|(role, list)| Some((*role, words::rank(list, name)?)))
    });
    let [_, name, _] = &names;
    let begun = || {
        BEGINNINGS
            .iter()
            .find(|(_, list)| list.split(' ').any(|start| name.starts_with(start)))
    };
    listed
        .or_else(|| begun().map(|(role, _)| (*role, usize::MAX)))
        .unwrap_or((Role::Unknown, 0))
}
