//! Whether a customer's or a supplier's account in the FEC is that of a party of the books.

use std::collections::{BTreeMap, HashMap};

use gate_dolibarr::{Invoice, Snapshot, ThirdParty};
use gate_values::{Amount, entities, fold};

use super::ledger::{Account, Posting, unpadded};

pub(super) struct Parties<'a> {
    by_id: HashMap<&'a str, &'a ThirdParty>,
    /// Ids. Two parties may have one code or one name.
    by_code: HashMap<String, Vec<&'a str>>,
    by_name: HashMap<String, Vec<&'a str>>,
}

/// Whether some postings went to the parties that they should.
pub(super) enum Attribution<'a> {
    Right,
    /// The FEC or the snapshot does not say.
    Unknown(&'a Posting),
    Wrong(&'a Posting),
}

impl<'a> Parties<'a> {
    pub(super) fn new(snapshot: &'a Snapshot) -> Self {
        let mut by_id = HashMap::new();
        let mut by_code = HashMap::<_, Vec<_>>::new();
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for party in &snapshot.third_parties {
            let id = party.id.as_str();
            by_id.insert(id, party);
            by_name.entry(letters(&party.name)).or_default().push(id);
            for code in party.customer_account.iter().chain(&party.supplier_account) {
                // The collective account is nobody's own.
                if !matches!(unpadded(code), "401" | "411") {
                    by_code.entry(letters(code)).or_default().push(id);
                }
            }
        }
        by_code.remove("");
        by_name.remove("");
        Self {
            by_id,
            by_code,
            by_name,
        }
    }

    /// For a message.
    pub(super) fn name_of(&self, invoice: &Invoice) -> String {
        let id = party_of(invoice);
        match self.by_id.get(id) {
            Some(party) if !party.name.is_empty() => gate_core::shortened(&party.name, 80),
            _ => format!("#{id}"),
        }
    }

    /// The id of the party that has this code, or else this name.
    pub(super) fn owner(&self, account: &Account) -> Option<&'a str> {
        let [by_code, by_name] = self.owners(account);
        by_code.or(by_name)?.first().copied()
    }

    fn owners(&self, account: &Account) -> [Option<&Vec<&'a str>>; 2] {
        let code = if account.aux.is_empty() {
            &account.number
        } else {
            &account.aux
        };
        [
            self.by_code.get(&letters(code)),
            self.by_name.get(&letters(&account.label)),
        ]
    }

    /// `due` has what should be posted to each party, by id. Its total is the caller's to check.
    pub(super) fn attribute<'p>(
        &self,
        due: &BTreeMap<&str, Amount>,
        postings: impl Iterator<Item = &'p Posting>,
    ) -> Attribution<'p> {
        let mut attribution = Attribution::Right;
        let mut posted = BTreeMap::<&str, (&Posting, Amount)>::new();
        for (posting, net) in net_by_account(postings) {
            let account = &posting.account;
            let owner = self.owner(account).and_then(|id| due.get_key_value(id));
            let mut candidates = owner.map(|(id, _)| id).into_iter().chain(due.keys());
            if let Some(id) = candidates.find(|id| self.fits(account, id) == Some(true)) {
                posted.entry(id).or_insert((posting, Amount::ZERO)).1 += &net;
            } else if due.keys().any(|id| self.fits(account, id).is_none()) {
                attribution = Attribution::Unknown(posting);
            } else {
                return Attribution::Wrong(posting);
            }
        }

        if due.len() > 1 && matches!(attribution, Attribution::Right) {
            for (id, (posting, net)) in posted {
                if due.get(id) != Some(&net) {
                    return Attribution::Wrong(posting);
                }
            }
        }
        attribution
    }

    /// A code or a name that is another party's settles it. Otherwise `SARL Dupont` fits `Dupont`,
    /// since labels get cut and parties get renamed.
    fn fits(&self, account: &Account, id: &str) -> Option<bool> {
        let owners = self.owners(account);
        if owners.iter().any(Option::is_some) {
            return Some(owners.iter().flatten().all(|ids| ids.contains(&id)));
        }

        let name = letters(&self.by_id.get(id)?.name);
        let label = letters(&account.label);
        if name.is_empty() || label.is_empty() {
            return None;
        }
        let is_alike = name.contains(&label) || label.contains(&name);
        // With no auxiliary account, the label may be that of the collective one.
        if account.aux.is_empty() {
            return label.contains(&name).then_some(true);
        }
        Some(is_alike)
    }
}

pub(super) fn party_of(invoice: &Invoice) -> &str {
    invoice.third_party.as_deref().unwrap_or_default()
}

/// Each account's first posting and its sum, unless a correction has brought that to zero.
pub(super) fn net_by_account<'p>(
    postings: impl Iterator<Item = &'p Posting>,
) -> impl Iterator<Item = (&'p Posting, Amount)> {
    let mut nets = BTreeMap::<&Account, (&Posting, Amount)>::new();
    for posting in postings {
        let (_, net) = nets
            .entry(&posting.account)
            .or_insert((posting, Amount::ZERO));
        *net += &posting.amount;
    }
    nets.into_values().filter(|(_, net)| !net.is_zero())
}

/// Exports drop accents and punctuation, and change letter case.
fn letters(name: &str) -> String {
    let mut letters = fold::text(&entities::decode(name));
    letters.retain(char::is_alphanumeric);
    letters
}
