//! The role that a claim's name gives it.

use gate_values::WordList;

use super::{LooseRole, Role};

static ROLE_NAMES: WordList = WordList::new(include_str!("../../data/role-names.txt"));
static DOCUMENT_NAMES: WordList = WordList::new(include_str!("../../data/document-names.txt"));

impl Role {
    /// `total`, `grandTotal` and `invoice.total` name the total, and `/seller/vat_id` the seller's
    /// VAT id. `lines.0.total` and `shipping.total` are about a part, and have no role.
    pub(crate) fn named(name: &str) -> Option<Self> {
        match role_name(name)? {
            "total" => Some(Self::Total),
            "net_total" => Some(Self::Net),
            "vat_total" => Some(Self::Vat),
            "issue_date" => Some(Self::IssueDate),
            "due_date" => Some(Self::DueDate),
            "number" => Some(Self::Number),
            "iban" => Some(Self::Iban),
            "seller_vat" => Some(Self::SellerVat),
            _ => None,
        }
    }
}

impl LooseRole {
    pub(crate) fn named(name: &str) -> Option<Self> {
        match role_name(name)? {
            "subtotal" => Some(Self::Subtotal),
            "tax" => Some(Self::Tax),
            "amount_due" => Some(Self::AmountDue),
            _ => None,
        }
    }
}

/// The role's own name, loose or not: `invoice.grandTotal` gives `total`.
pub(crate) fn role_name(name: &str) -> Option<&'static str> {
    let mut rest = name.trim_start_matches('/');
    loop {
        if let Some(own_name) = listed_as(rest) {
            return Some(own_name);
        }

        let (parent, child) = rest.split_once(['.', '/'])?;
        if !DOCUMENT_NAMES.contains(&String::from_iter(letters(parent))) {
            return None;
        }
        rest = child;
    }
}

fn listed_as(name: &str) -> Option<&'static str> {
    let lists_name = |line: &&str| {
        let mut listed = line.split(' ');
        listed.any(|listed| letters(listed).eq(letters(name)))
    };
    let (own_name, _) = ROLE_NAMES.iter().find(lists_name)?.split_once(':')?;
    Some(own_name)
}

/// `net_total`, `netTotal` and `Net total` all give `nettotal`.
fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars()
        .filter(|letter| !matches!(letter, '_' | '-' | ' ' | '.' | '/' | ':'))
        .map(|letter| letter.to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_name_has_the_role_of_its_line() {
        for line in ROLE_NAMES.iter() {
            let (own_name, others) = line.split_once(": ").unwrap();
            let roles = |name| (Role::named(name), LooseRole::named(name));
            assert_ne!(roles(own_name), (None, None), "{own_name}");
            for name in others.split(' ') {
                assert_eq!(roles(name), roles(own_name), "{name}");
            }
        }
    }

    #[test]
    fn a_path_has_a_role_only_if_it_is_about_the_whole_document() {
        for (name, role) in [
            ("grandTotal", Some(Role::Total)),
            ("Total Amount", Some(Role::Total)),
            ("/total", Some(Role::Total)),
            ("data.invoice.total", Some(Role::Total)),
            ("invoice.date", Some(Role::IssueDate)),
            ("/invoice/supplier/vatNumber", Some(Role::SellerVat)),
            ("lines.0.total", None),
            ("invoice.lines[0].total", None),
            ("shipping.total", None),
            ("customer.number", None),
            ("date", None),
            ("", None),
        ] {
            assert_eq!(Role::named(name), role, "{name}");
        }
    }
}
