//! An invented year of a trading firm: invoices to and from 4,000 parties, most of them paid and matched.

use std::{
    fs::{self, File},
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use jiff::{ToSpan, civil::date};

const NAME: &str = "123456782FEC20251231.txt";
const HEADER: &str = "JournalCode\tJournalLib\tEcritureNum\tEcritureDate\tCompteNum\tCompteLib\tCompAuxNum\tCompAuxLib\t\
    PieceRef\tPieceDate\tEcritureLib\tDebit\tCredit\tEcritureLet\tDateLet\tValidDate\tMontantdevise\tIdevise";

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

type Account = (&'static str, &'static str);

const BANK: Account = ("512100", "Banque principale");
const CUSTOMERS: Account = ("411000", "Clients");
const SUPPLIERS: Account = ("401000", "Fournisseurs");
const SALES: [Account; 2] = [
    ("701000", "Ventes de produits finis"),
    ("708500", "Ports et frais facturés"),
];
const PURCHASES: [Account; 3] = [
    ("601000", "Matières premières"),
    ("615500", "Entretien du matériel"),
    ("626000", "Télécommunications"),
];

struct Ledger {
    out: BufWriter<File>,
    fault: Option<Fault>,
    days: Vec<String>,
    total: u64,
    written: u64,
    entries: u64,
}

/// A third party's number, and the code under which its line is matched.
type Party<'a> = Option<(u32, &'a str)>;

/// The same arguments give the same bytes.
pub fn write(lines: u64, fault: Option<Fault>, folder: &Path) -> Result<PathBuf> {
    ensure!(lines >= 2, "an entry needs two lines");
    fs::create_dir_all(folder)?;
    let (path, mut rng) = (folder.join(NAME), fastrand::Rng::with_seed(2025));
    let spelling = if fault == Some(Fault::SlashedDates) {
        "%d/%m/%Y"
    } else {
        "%Y%m%d"
    };
    let days = date(2025, 1, 1)
        .series(1.day())
        .take(365)
        .map(|day| day.strftime(spelling).to_string())
        .collect();
    let out = BufWriter::with_capacity(1 << 20, File::create(&path)?);
    let mut ledger = Ledger {
        out,
        fault,
        days,
        total: lines,
        written: 0,
        entries: 0,
    };
    write!(ledger.out, "{HEADER}\r\n")?;
    while lines - ledger.written >= 7 {
        ledger.invoice(&mut rng)?;
    }
    let fees =
        vec![(("627800", "Frais de banque"), None, 450); (lines - ledger.written - 1) as usize];
    let paid = (BANK, None, -450 * fees.len() as i64);
    ledger.entry(
        ("BQ", "Banque"),
        "Commissions",
        &[fees, vec![paid]].concat(),
    )?;
    ledger.out.flush()?;
    Ok(path)
}

impl Ledger {
    fn invoice(&mut self, rng: &mut fastrand::Rng) -> Result<()> {
        let (is_sale, is_paid, net) = (rng.bool(), rng.u8(..10) < 7, rng.i64(100_000..2_000_000));
        let code = if is_paid {
            format!("M{}", self.entries)
        } else {
            String::new()
        };
        let (journal, sign, third, tax, kinds) = match is_sale {
            true => (
                ("VT", "Ventes"),
                1,
                CUSTOMERS,
                ("445710", "TVA collectée"),
                SALES.as_slice(),
            ),
            false => (
                ("HA", "Achats"),
                -1,
                SUPPLIERS,
                ("445660", "TVA déductible"),
                PURCHASES.as_slice(),
            ),
        };
        let (party, kind) = (
            Some((rng.u32(..2000), code.as_str())),
            rng.choice(kinds).copied().unwrap_or(BANK),
        );
        let (net, vat) = (sign * net, sign * net / 5);
        self.entry(
            journal,
            "Facture",
            &[
                (third, party, net + vat),
                (kind, None, -net),
                (tax, None, -vat),
            ],
        )?;
        if is_paid {
            self.entry(
                ("BQ", "Banque"),
                "Virement reçu",
                &[(BANK, None, net + vat), (third, party, -net - vat)],
            )?;
        }
        Ok(())
    }

    fn entry(
        &mut self,
        (journal, journal_label): Account,
        label: &str,
        postings: &[(Account, Party<'_>, i64)],
    ) -> Result<()> {
        self.entries += 1;
        let is = |fault| self.fault == Some(fault);
        let day = self
            .days
            .get((self.written * 365 / self.total) as usize)
            .map_or("", String::as_str);
        let (number, voucher) = (
            self.entries.to_string(),
            format!("{journal}-{:07}", self.entries),
        );
        for ((account, account_label), party, cents) in postings {
            self.written += 1;
            let cents = cents + i64::from(is(Fault::Unbalanced));
            let (aux, aux_label, code) = party.map_or_else(Default::default, |(id, code)| {
                (format!("T{id:05}"), format!("Société inventée {id}"), code)
            });
            let account_label = if is(Fault::Labels) {
                &format!("Compte {}", self.written)
            } else {
                *account_label
            };
            #[rustfmt::skip]
            let cells = [
                journal, journal_label, &number, day, account, account_label, &aux, &aux_label,
                if is(Fault::BlankField) { "" } else { &voucher }, day, &format!("{label} {voucher}"),
                &money(cents.max(0), self.fault), &money((-cents).max(0), self.fault),
                code, if code.is_empty() { "" } else { day }, day, "", if is(Fault::ExtraField) { "\t" } else { "" },
            ];
            let quote = if is(Fault::Quotes) { "\"" } else { "" };
            write!(
                self.out,
                "{quote}{}{quote}\r\n",
                cells.join(&format!("{quote}\t{quote}"))
            )?;
        }
        Ok(())
    }
}

fn money(cents: i64, fault: Option<Fault>) -> String {
    let (euros, cents) = (cents / 100, cents % 100);
    match fault {
        Some(Fault::DecimalPoint) => format!("{euros}.{cents:02}"),
        Some(Fault::Thousands) if euros + cents > 0 => {
            format!("{} {:03},{cents:02}", euros / 1000, euros % 1000)
        }
        Some(Fault::Currency) => format!("{euros},{cents:02} €"),
        _ => format!("{euros},{cents:02}"),
    }
}
