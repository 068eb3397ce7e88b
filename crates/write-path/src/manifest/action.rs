//! What a step does, whichever way the manifest spells it.

use gate_values::Amount;

use crate::{cell::Cells, snapshot::Key};

/// What a step does. The id of a record that the manifest creates is `@alias`.
#[derive(Debug)]
pub enum Action<'p> {
    /// Reading, or drawing the ERP's own PDF again.
    Nothing,
    /// Creates a third party.
    CreateParty(Key<'p>, Cells<'p>),
    /// Sets some fields of a third party.
    EditParty(Key<'p>, Cells<'p>),
    /// Gives a bank account to the third party in `party`.
    CreatePartyAccount(Key<'p>, Cells<'p>),
    /// Sets some fields of a third party's bank account.
    EditPartyAccount(Key<'p>, Cells<'p>),
    /// Creates an invoice, a credit note or a deposit.
    Create {
        /// Its ledger and alias.
        key: Key<'p>,
        /// The fields of its header.
        cells: Cells<'p>,
        /// Each has a `price` or a `currency_price`, which includes tax if `with_tax` is set.
        lines: Vec<Cells<'p>>,
        /// Whether the same step validates it.
        validate: bool,
    },
    /// Does something to one invoice.
    OnInvoice(Key<'p>, InvoiceAction<'p>),
    /// Pays invoices, or refunds credit notes.
    Pay {
        /// A share with no amount settles its invoice.
        shares: Vec<(Key<'p>, Option<Amount>)>,
        /// Its `date`, `mode` and `reference`.
        payment: Cells<'p>,
        /// The fields of its bank line, such as `account`.
        bank: Cells<'p>,
    },
    /// Books a bank line that pays no invoice, such as a fee.
    BankEntry {
        /// Its alias.
        key: Key<'p>,
        /// Its `amount` is negative if money leaves the account.
        line: Cells<'p>,
        /// A link whose `type` says what the line is for, such as VAT.
        link: Option<Cells<'p>>,
    },
    /// Gives a link to a bank line.
    LinkBankLine(Key<'p>, Cells<'p>),
    /// Moves money between two of the firm's accounts.
    Transfer {
        /// The bank line of the money that leaves, with a negative `amount`.
        from: Cells<'p>,
        /// The bank line of the money that arrives.
        to: Cells<'p>,
    },
    /// Books a salary, unpaid.
    CreateSalary(Key<'p>, Cells<'p>),
    /// Pays a salary.
    PaySalary {
        /// Its id or alias.
        salary: Key<'p>,
        /// `None` stands for what is left to pay.
        amount: Option<Amount>,
        /// Its `date`, `mode` and `reference`.
        payment: Cells<'p>,
        /// The fields of its bank line, such as `account`.
        bank: Cells<'p>,
    },
    /// Attaches a file to an invoice.
    Upload {
        /// The invoice's ledger.
        ledger: &'p str,
        /// The invoice's number, provisional number or alias.
        number: String,
        /// The file's name.
        name: String,
        /// Of its content, if the manifest holds it whole.
        md5: Option<String>,
    },
    /// Deletes the file `NUMBER/NAME`.
    Detach(String),
    /// Rewrites a payment, or the payment state of this invoice.
    Rewrite(Option<Key<'p>>),
}

/// What is done to one invoice.
#[derive(Debug)]
pub enum InvoiceAction<'p> {
    /// Sets some fields of its header.
    Edit(Cells<'p>),
    /// Adds a line after the others.
    AddLine(Cells<'p>),
    /// Sets some fields of the line with this id.
    EditLine(String, Cells<'p>),
    /// Deletes the line with this id.
    DeleteLine(String),
    /// Gives it its number.
    Validate,
    /// Sets it back to draft.
    Reopen,
    /// Deletes it, with its files.
    Delete,
    /// Turns a credit note or a deposit into a credit, which closes it.
    OfferCredit,
    /// Settles a part of it with a credit.
    ApplyCredit(Credit<'p>),
    /// Takes a credit off a draft, as a negative line.
    Deduct(Credit<'p>),
}

/// What a deposit or a credit note leaves to be used on another invoice.
#[derive(Debug)]
pub enum Credit<'p> {
    /// By its own id. It is empty if the profile captures none.
    Id(String),
    /// All that comes from this deposit or credit note: one credit for each VAT rate.
    Of(Key<'p>),
}
