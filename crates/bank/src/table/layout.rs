//! Which column holds what.

use gate_values::table::Row;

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
        let mut layout = Self {
            roles: header
                .cells
                .iter()
                .map(|heading| header::role(heading))
                .collect(),
            currency: None,
        };
        for (column, (role, _)) in layout.roles.iter_mut().enumerate() {
            let sample = || {
                below
                    .iter()
                    .take(SAMPLED_ROWS)
                    .map(|row| row.cell(column))
                    .find(|text| !text.is_empty())
            };
            *role = match (*role, sample) {
                // "Valuta" is also a currency, and "Value" an amount.
                (Role::ValueDate | Role::Unknown, sample)
                    if sample().and_then(words::currency).is_some()
                        && (*role == Role::ValueDate || header.cell(column).is_empty()) =>
                {
                    Role::Currency
                }
                (Role::ValueDate, sample)
                    if sample().is_some_and(|text| {
                        cell::is_money(text) && cell::serial_date(text).is_none()
                    }) =>
                {
                    Role::Amount
                }
                (Role::Unknown, _) if header.cell(column).is_empty() => Role::Kind,
                (role, _) => role,
            };
        }
        layout.settle_accounts();
        layout.currency = layout
            .money()
            .iter()
            .find_map(|column| words::currency_in(header.cell(*column)));
        (layout.has(&[Role::Date, Role::ValueDate]) && !layout.money().is_empty()).then_some(layout)
    }

    /// Takes rows with no header for a statement if all have a date and one amount in the same columns, and some amount
    /// is negative.
    pub fn of_data(rows: &[Row]) -> Option<Self> {
        let sample = || rows.iter().take(SAMPLED_ROWS);
        let width = rows
            .first()
            .map(|row| row.cells.len())
            .filter(|width| (3..=MOST_COLUMNS).contains(width))?;
        // A shorter row may be a balance, and no label would tell.
        rows.iter()
            .all(|row| row.cells.len() == width)
            .then_some(())?;
        let roles = (0..width).map(|column| match () {
            () if sample().all(|row| cell::is_date(row.cell(column))) => (Role::Date, column),
            () if sample().all(|row| cell::is_money(row.cell(column))) => (Role::Amount, column),
            () if sample().all(|row| words::currency(row.cell(column)).is_some()) => {
                (Role::Currency, column)
            }
            () => (Role::Unknown, column),
        });
        let layout = Self {
            roles: roles.collect(),
            currency: None,
        };
        let [amounts] = Vec::from_iter(layout.all(Role::Amount)).try_into().ok()?;
        (layout.has(&[Role::Date]) && sample().any(|row| row.cell(amounts).starts_with('-')))
            .then_some(layout)
    }

    /// Bills and ledgers have dates and amounts too. Where one is suspected, only a bank's own columns tell.
    pub fn is_statement(&self, titles: &[Row]) -> bool {
        let is_suspect = self.has(&[Role::Foreign])
            || titles
                .iter()
                .flat_map(|row| &row.cells)
                .any(|text| words::names_a_bill(text));
        !is_suspect
            || self.has(&[Role::ValueDate, Role::CounterpartyAccount])
            || self.has(&[Role::Balance]) && !self.has(&[Role::Foreign])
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
        self.all(role)
            .min_by_key(|column| self.roles.get(*column).map(|(_, rank)| *rank))
    }

    /// The first filled cell with that role, best column first.
    pub fn text<'a>(&self, row: &'a Row, role: Role) -> &'a str {
        let filled = self
            .all(role)
            .filter(|column| !cell::is_void(row.cell(*column)));
        filled
            .min_by_key(|column| self.roles.get(*column).map(|(_, rank)| *rank))
            .map_or("", |column| row.cell(column))
    }

    /// The debit and credit columns, or else the amount's. A loose amount beside them is in another currency.
    pub fn money(&self) -> Vec<usize> {
        match (self.best(Role::Debit), self.best(Role::Credit)) {
            (Some(debit), Some(credit)) => vec![debit, credit],
            _ => Vec::from_iter(self.best(Role::Amount)),
        }
    }

    fn has(&self, roles: &[Role]) -> bool {
        self.roles.iter().any(|(role, _)| roles.contains(role))
    }

    /// A bare "IBAN" is the counterparty's if the counterparty is named and has no other.
    fn settle_accounts(&mut self) {
        let is_theirs = self.has(&[Role::Account, Role::Counterparty, Role::Payer, Role::Payee])
            && !self.has(&[Role::CounterpartyAccount]);
        for (role, _) in self
            .roles
            .iter_mut()
            .filter(|(role, _)| *role == Role::SomeAccount)
        {
            *role = if is_theirs {
                Role::CounterpartyAccount
            } else {
                Role::Account
            };
        }
    }
}
