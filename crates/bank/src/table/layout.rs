//! Which column holds what.

use gate_values::{currency, table::Row};

use super::{
    cell,
    header::{self, Role},
    words,
};

const MOST_COLUMNS: usize = 200;
const SAMPLED_ROWS: usize = 50;

pub struct Layout {
    /// Each column's role and rank.
    roles: Vec<(Role, usize)>,
    /// The currency that the amounts' heading names.
    pub currency: Option<&'static str>,
    /// Or its sign, if several share it.
    pub currency_sign: Option<&'static str>,
    /// Whether the headings say that the amounts include the fees.
    pub is_net_of_fees: bool,
    pub is_day_first_language: bool,
}

impl Layout {
    /// Takes a row for a header if it names a date and an amount, and holds neither.
    pub fn of_header(header: &Row, below: &[Row]) -> Option<Self> {
        let is_data = |text: &String| {
            text.contains(|c: char| c.is_ascii_digit())
                && (cell::is_date(text) || cell::is_money(text))
        };
        if header.cells.len() > MOST_COLUMNS || header.cells.iter().any(is_data) {
            return None;
        }

        let roles = header.cells.iter().enumerate().map(|(column, heading)| {
            let (role, rank) = header::role(heading);
            let sample = below.iter().take(SAMPLED_ROWS).map(|row| row.cell(column));
            (refine_role(role, heading, sample), rank)
        });
        let mut layout = Self {
            roles: roles.collect(),
            currency: None,
            currency_sign: None,
            is_net_of_fees: false,
            is_day_first_language: false,
        };
        layout.settle_accounts();
        let mut telling = layout.money();
        telling.extend(layout.all(Role::Reference));
        layout.is_net_of_fees = telling
            .iter()
            .any(|column| words::means_fees_included(header.cell(*column)));
        layout.currency = layout
            .money()
            .iter()
            .find_map(|column| words::currency_in(header.cell(*column)));
        layout.is_day_first_language = header
            .cells
            .iter()
            .any(|heading| words::is_day_first_heading(heading));
        layout.currency_sign = layout
            .money()
            .iter()
            .find_map(|column| words::shared_sign_in(header.cell(*column)));
        (layout.has(&[Role::Date, Role::ValueDate]) && !layout.money().is_empty()).then_some(layout)
    }

    /// Takes rows with no header for a statement if all have a date and one amount in the same
    /// columns, and some amount is negative.
    pub fn of_data(rows: &[Row]) -> Option<Self> {
        let width = rows.first()?.cells.len();
        // A shorter row may be a balance, and no label would tell.
        if !(3..=MOST_COLUMNS).contains(&width) || rows.iter().any(|row| row.cells.len() != width) {
            return None;
        }

        let sample = |column| {
            rows.iter()
                .take(SAMPLED_ROWS)
                .map(move |row| row.cell(column))
        };
        let role_of = |column| {
            if sample(column).all(cell::is_date) {
                Role::Date
            } else if sample(column).all(cell::is_money) {
                Role::Amount
            } else if sample(column).all(|text| currency::code(text).is_some()) {
                Role::Currency
            } else {
                Role::Unknown
            }
        };
        let layout = Self {
            roles: (0..width).map(|column| (role_of(column), column)).collect(),
            currency: None,
            currency_sign: None,
            is_net_of_fees: false,
            is_day_first_language: false,
        };

        let [amounts] = Vec::from_iter(layout.all(Role::Amount)).try_into().ok()?;
        let has_debit = sample(amounts).any(|text| text.starts_with('-'));
        (layout.has(&[Role::Date]) && has_debit).then_some(layout)
    }

    /// Bills and ledgers have dates and amounts too. Where one is suspected, only a bank's own
    /// columns tell.
    pub fn is_statement(&self, titles: &[Row]) -> bool {
        let is_suspect = self.has(&[Role::NonBank])
            || titles
                .iter()
                .flat_map(|row| &row.cells)
                .any(|text| words::names_a_bill(text));
        !is_suspect
            || self.has(&[Role::ValueDate, Role::CounterpartyAccount])
            || self.has(&[Role::Balance]) && !self.has(&[Role::NonBank])
    }

    pub fn width(&self) -> usize {
        self.roles.len()
    }

    pub fn role(&self, column: usize) -> Role {
        self.roles
            .get(column)
            .map_or(Role::Unknown, |(role, _)| *role)
    }

    pub fn all(&self, role: Role) -> impl Iterator<Item = usize> {
        (0..self.width()).filter(move |column| self.role(*column) == role)
    }

    pub fn best(&self, role: Role) -> Option<usize> {
        self.all(role).min_by_key(|column| self.rank(*column))
    }

    /// The first filled cell with that role, best column first.
    pub fn text<'a>(&self, row: &'a Row, role: Role) -> &'a str {
        let filled = self
            .all(role)
            .filter(|column| !cell::is_void(row.cell(*column)));
        filled
            .min_by_key(|column| self.rank(*column))
            .map_or("", |column| row.cell(column))
    }

    /// The debit and credit columns, or else the amount's. A loose amount beside them is in another
    /// currency.
    pub fn money(&self) -> Vec<usize> {
        match (self.best(Role::Debit), self.best(Role::Credit)) {
            (Some(debit), Some(credit)) => vec![debit, credit],
            _ => Vec::from_iter(self.best(Role::Amount)),
        }
    }

    fn rank(&self, column: usize) -> Option<usize> {
        self.roles.get(column).map(|(_, rank)| *rank)
    }

    fn has(&self, roles: &[Role]) -> bool {
        self.roles.iter().any(|(role, _)| roles.contains(role))
    }

    /// A bare "IBAN" is the counterparty's if the counterparty is named and has no other.
    fn settle_accounts(&mut self) {
        let is_theirs = self.has(&[Role::Account, Role::Counterparty, Role::Payer, Role::Payee])
            && !self.has(&[Role::CounterpartyAccount]);
        let settled = if is_theirs {
            Role::CounterpartyAccount
        } else {
            Role::Account
        };
        for (role, _) in &mut self.roles {
            if *role == Role::SomeAccount {
                *role = settled;
            }
        }
    }
}

/// Settles a heading that has two meanings, or is blank, by the first filled cell below it:
/// "Valuta" above `EUR` is the currency, and "Value" above `12.50` is the amount.
fn refine_role<'a>(role: Role, heading: &str, mut cells: impl Iterator<Item = &'a str>) -> Role {
    if role == Role::Fee {
        // "Charges" may also hold who bears them, such as `SHA`.
        let mut filled = cells.filter(|text| !cell::is_void(text)).peekable();
        let is_words =
            filled.peek().is_some() && !filled.any(|text| text.contains(char::is_numeric));
        return if is_words { Role::Unknown } else { role };
    }
    let is_blank = role == Role::Unknown && heading.is_empty();
    if role != Role::ValueDate && !is_blank {
        return role;
    }

    let sample = cells.find(|text| !text.is_empty()).unwrap_or_default();
    if currency::code(sample).is_some() {
        Role::Currency
    } else if is_blank {
        Role::Kind
    } else if cell::is_money(sample) && cell::serial_date(sample).is_none() {
        Role::Amount
    } else {
        role
    }
}
