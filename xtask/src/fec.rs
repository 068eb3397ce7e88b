//! An invented year of a trading firm: invoices to and from 4,000 parties, most of them paid and
//! matched.

use std::{
    fs::{self, File},
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use jiff::{ToSpan, civil::date};

pub const NAME: &str = "123456782FEC20251231.txt";
#[rustfmt::skip]
pub const COLUMNS: [&str; 18] = [
    "JournalCode", "JournalLib", "EcritureNum", "EcritureDate", "CompteNum", "CompteLib",
    "CompAuxNum", "CompAuxLib", "PieceRef", "PieceDate", "EcritureLib", "Debit", "Credit",
    "EcritureLet", "DateLet", "ValidDate", "Montantdevise", "Idevise",
];

/// A fault on every line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Fault {
    BlankField,
    DecimalPoint,
    Thousands,
    Currency,
    SlashedDates,
    Unbalanced,
    ExtraField,
    Quotes,
    Labels,
}

/// A journal's or an account's code, and its label.
type Named = (&'static str, &'static str);

const BANK_JOURNAL: Named = ("BQ", "Banque");
const BANK: Named = ("512100", "Banque principale");
const BANK_FEES: Named = ("627800", "Frais de banque");
const FEE_CENTS: i64 = 450;

/// Selling or buying, and the accounts that it moves.
struct Trade {
    journal: Named,
    /// 1 if an invoice debits the third party, and -1 if it credits them.
    sign: i64,
    third_parties: Named,
    vat: Named,
    goods: &'static [Named],
}

const SALE: Trade = Trade {
    journal: ("VT", "Ventes"),
    sign: 1,
    third_parties: ("411000", "Clients"),
    vat: ("445710", "TVA collectée"),
    goods: &[
        ("701000", "Ventes de produits finis"),
        ("708500", "Ports et frais facturés"),
    ],
};

const PURCHASE: Trade = Trade {
    journal: ("HA", "Achats"),
    sign: -1,
    third_parties: ("401000", "Fournisseurs"),
    vat: ("445660", "TVA déductible"),
    goods: &[
        ("601000", "Matières premières"),
        ("615500", "Entretien du matériel"),
        ("626000", "Télécommunications"),
    ],
};

/// One line of an entry. A debit is positive.
#[derive(Clone, Copy)]
struct Posting<'a> {
    account: Named,
    cents: i64,
    party: Option<&'a Party>,
}

struct Party {
    number: u32,
    /// What ties an invoice to its payment. Empty while it is unpaid.
    matching_code: String,
}

impl<'a> Posting<'a> {
    fn new(account: Named, cents: i64) -> Self {
        Self {
            account,
            cents,
            party: None,
        }
    }

    fn of(party: &'a Party, account: Named, cents: i64) -> Self {
        Self {
            account,
            cents,
            party: Some(party),
        }
    }
}

struct Ledger {
    out: BufWriter<File>,
    fault: Option<Fault>,
    days: Vec<String>,
    total: u64,
    written: u64,
    entries: u64,
}

/// The same arguments give the same bytes.
pub fn write(lines: u64, fault: Option<Fault>, folder: &Path) -> Result<PathBuf> {
    ensure!(lines >= 2, "an entry needs two lines");
    fs::create_dir_all(folder)?;
    let path = folder.join(NAME);
    let mut ledger = Ledger {
        out: BufWriter::with_capacity(1 << 20, File::create(&path)?),
        fault,
        days: days(fault),
        total: lines,
        written: 0,
        entries: 0,
    };

    write!(ledger.out, "{}\r\n", COLUMNS.join("\t"))?;
    let mut rng = fastrand::Rng::with_seed(2025);
    // A paid invoice takes five lines, and the last entry needs two.
    while lines - ledger.written >= 7 {
        ledger.invoice(&mut rng)?;
    }
    ledger.fill_with_fees()?;
    ledger.out.flush()?;
    Ok(path)
}

fn days(fault: Option<Fault>) -> Vec<String> {
    let layout = match fault {
        Some(Fault::SlashedDates) => "%d/%m/%Y",
        _ => "%Y%m%d",
    };
    let year = date(2025, 1, 1).series(1.day()).take(365);
    year.map(|day| day.strftime(layout).to_string()).collect()
}

impl Ledger {
    fn invoice(&mut self, rng: &mut fastrand::Rng) -> Result<()> {
        let trade = if rng.bool() { SALE } else { PURCHASE };
        let is_paid = rng.u8(..10) < 7;
        let net = trade.sign * rng.i64(100_000..2_000_000);
        let vat = net / 5;
        let mut party = Party {
            number: rng.u32(..2000),
            matching_code: String::new(),
        };
        if is_paid {
            party.matching_code = format!("M{}", self.entries);
        }
        let goods = rng.choice(trade.goods).copied().unwrap_or(BANK);

        let invoice = [
            Posting::of(&party, trade.third_parties, net + vat),
            Posting::new(goods, -net),
            Posting::new(trade.vat, -vat),
        ];
        self.entry(trade.journal, "Facture", &invoice)?;
        if is_paid {
            let payment = [
                Posting::new(BANK, net + vat),
                Posting::of(&party, trade.third_parties, -net - vat),
            ];
            self.entry(BANK_JOURNAL, "Virement reçu", &payment)?;
        }
        Ok(())
    }

    /// One entry that takes exactly the lines that are left.
    fn fill_with_fees(&mut self) -> Result<()> {
        let fees = self.total - self.written - 1;
        let mut postings = vec![Posting::new(BANK_FEES, FEE_CENTS); fees as usize];
        postings.push(Posting::new(BANK, -FEE_CENTS * fees as i64));
        self.entry(BANK_JOURNAL, "Commissions", &postings)
    }

    fn entry(&mut self, journal: Named, label: &str, postings: &[Posting<'_>]) -> Result<()> {
        self.entries += 1;
        let day = (self.written * 365 / self.total) as usize;
        for posting in postings {
            self.written += 1;
            let line = self.line(journal, day, label, posting);
            write!(self.out, "{line}\r\n")?;
        }
        Ok(())
    }

    fn line(&self, journal: Named, day: usize, label: &str, posting: &Posting<'_>) -> String {
        let has = |fault| self.fault == Some(fault);
        let (journal, journal_label) = journal;
        let (account, account_label) = posting.account;
        let account_label = if has(Fault::Labels) {
            &format!("Compte {}", self.written)
        } else {
            account_label
        };
        let day = self.days.get(day).map_or("", String::as_str);
        let voucher = format!("{journal}-{:07}", self.entries);
        let cents = posting.cents + i64::from(has(Fault::Unbalanced));

        let party = posting.party;
        let party_code = party.map(|party| format!("T{:05}", party.number));
        let party_label = party.map(|party| format!("Société inventée {}", party.number));
        let matching_code = party.map_or("", |party| &party.matching_code);

        let cells = [
            journal,
            journal_label,
            &self.entries.to_string(),
            day,
            account,
            account_label,
            &party_code.unwrap_or_default(),
            &party_label.unwrap_or_default(),
            if has(Fault::BlankField) { "" } else { &voucher },
            day,
            &format!("{label} {voucher}"),
            &money(cents.max(0), self.fault),
            &money((-cents).max(0), self.fault),
            matching_code,
            if matching_code.is_empty() { "" } else { day },
            day,
            "",
            if has(Fault::ExtraField) { "\t" } else { "" },
        ];
        if has(Fault::Quotes) {
            format!("\"{}\"", cells.join("\"\t\""))
        } else {
            cells.join("\t")
        }
    }
}

fn money(cents: i64, fault: Option<Fault>) -> String {
    let euros = cents / 100;
    let cents = cents % 100;
    match fault {
        Some(Fault::DecimalPoint) => format!("{euros}.{cents:02}"),
        Some(Fault::Thousands) if euros + cents > 0 => {
            format!("{} {:03},{cents:02}", euros / 1000, euros % 1000)
        }
        Some(Fault::Currency) => format!("{euros},{cents:02} €"),
        _ => format!("{euros},{cents:02}"),
    }
}
