//! Third parties, their look-ups and their bank details.

use gate_values::entities;
use gate_write_path::grammar::{Action, Cells, Key, Step};

use super::{
    Body, Planned, Planner, Write,
    fields::{Field, Kind::*, add_mark, set},
    refuse,
};
use crate::evidence::{Evidence, is_set, rows, text};

const PARTIES: &str = "thirdparties";

const PARTY: &[Field] = &[
    ("name", "name", Label(128)),
    ("trade_name", "name_alias", Label(128)),
    ("customer", "client", Code),
    ("supplier", "fournisseur", Code),
    ("customer_code", "code_client", Label(24)),
    ("supplier_code", "code_fournisseur", Label(24)),
    ("customer_account", "code_compta_client", Label(24)),
    ("supplier_account", "code_compta_fournisseur", Label(24)),
    ("vat_number", "tva_intra", Label(20)),
    ("subject_to_vat", "tva_assuj", Code),
    ("reverse_charge", "vat_reverse_charge", Code),
    ("siren", "idprof1", Label(128)),
    ("siret", "idprof2", Label(128)),
    ("activity_code", "idprof3", Label(128)),
    ("legal_form", "forme_juridique_code", Code),
    ("category", "typent_id", Code),
    ("active", "status", Code),
    ("address", "address", Address),
    ("postcode", "zip", Label(25)),
    ("town", "town", Label(50)),
    ("country", "country_id", Code),
    ("country_code", "country_code", Omitted),
    ("email", "email", Omitted),
    ("phone", "phone", Label(30)),
    ("mobile", "phone_mobile", Label(30)),
    ("website", "url", Label(255)),
    ("language", "default_lang", Label(6)),
    ("payment_terms", "cond_reglement_id", Code),
    ("payment_mode", "mode_reglement_id", Code),
    ("supplier_terms", "cond_reglement_supplier_id", Code),
    ("supplier_mode", "mode_reglement_supplier_id", Code),
    ("external_ref", "ref_ext", Label(200)),
    ("private_note", "note_private", Html(&["note_private"])),
    ("public_note", "note_public", Html(&["note_public"])),
];

const ACCOUNT: &[Field] = &[
    ("party", "socid", Omitted),
    ("default", "default_rib", Omitted),
    ("iban", "iban", Label(34)),
    ("bic", "bic", Label(11)),
    ("holder", "owner_name", Label(60)),
    ("bank", "bank", Label(255)),
    ("label", "label", Label(180)),
];

impl<'p> Planner<'_, 'p> {
    pub(super) fn create_party(&self, step: &Step<'p>, cells: &Cells<'p>) -> Planned<Write> {
        if !cells.is_set("name") {
            return refuse("it has no `name`");
        }
        let mut body = self.party_body(step, cells)?;
        for (role, code) in [
            ("customer", "code_client"),
            ("supplier", "code_fournisseur"),
        ] {
            if cells.is_set(role) && !body.contains_key(code) {
                set(&mut body, code, "auto");
            }
        }
        add_mark(&mut body, "ref_ext", step);

        let evidence = Evidence::filtered("/thirdparties", "t.ref_ext", &step.mark)
            .marked("ref_ext", &step.mark);
        Ok(Write::post("/thirdparties".to_owned(), body, evidence))
    }

    pub(super) fn edit_party(
        &self,
        step: &Step<'p>,
        key: &Key<'p>,
        cells: &Cells<'p>,
    ) -> Planned<Write> {
        self.keep_mark(key, cells)?;
        let path = format!("/thirdparties/{}", self.party(step, &key.id)?);
        let body = self.party_body(step, cells)?;
        Ok(Write::put(path.clone(), body, Evidence::at(path)))
    }

    fn party_body(&self, step: &Step<'p>, cells: &Cells<'p>) -> Planned<Body> {
        let mut body = self.body(cells, &step.body, &[PARTY])?;
        // The gates compare it in capitals.
        if let Some(email) = step.body.get("email").and_then(|email| email.as_str()) {
            set(&mut body, "email", email.trim());
        }

        let code = cells.text("country_code");
        if !code.is_empty() && !cells.is_set("country") {
            set(&mut body, "country_id", self.country(code)?);
        }
        Ok(body)
    }

    fn country(&self, code: &str) -> Planned<String> {
        if code.len() == 2 && code.bytes().all(|byte| byte.is_ascii_uppercase()) {
            let path = format!("/setup/dictionary/countries/byCode/{code}");
            if let Some(country) = self.read(&path)? {
                return Ok(text(&country, "id"));
            }
        }
        refuse(format!("Dolibarr knows no country `{code:.40}`"))
    }

    pub(super) fn create_party_account(
        &self,
        step: &Step<'p>,
        cells: &Cells<'p>,
    ) -> Planned<Write> {
        if !cells.is_set("iban") {
            return refuse("it has no `iban`");
        }
        let path = self.accounts_path(step, cells)?;
        let body = self.body(cells, &step.body, &[ACCOUNT])?;
        let evidence = Evidence::at(path.clone()).with("iban", cells.text("iban"));

        let accounts = self.read(&path)?;
        let default = rows(accounts.as_ref())
            .iter()
            .find(|account| is_set(&text(account, "default_rib")));

        let mut write = Write::post(path, body, evidence);
        if let Some(default) = default {
            let words = format!(
                "transfers keep going to the third party's account {}, since the API makes no \
                 second account the default; `change_bank_details` replaces it",
                text(default, "id")
            );
            if cells.is_set("default") {
                write.obstacle = Some(words);
            } else {
                write.note = Some(words);
            }
        }
        Ok(write)
    }

    pub(super) fn edit_party_account(
        &self,
        step: &Step<'p>,
        key: &Key<'p>,
        cells: &Cells<'p>,
    ) -> Planned<Write> {
        let list = self.accounts_path(step, cells)?;
        let id = self.id("thirdpartyaccounts", &key.id)?;
        let party = self.party(step, cells.text("party"))?;

        let mut accounts = self.books.snapshot.party_accounts.iter().flatten();
        let account = accounts.find(|account| account.id == id);
        if account.is_some_and(|account| account.third_party != party) {
            return refuse(format!("the bank account {id} is another third party's"));
        }
        let is_default = account.is_none_or(|account| account.is_default);
        if cells.by_name.contains_key("default") && cells.is_set("default") != is_default {
            return refuse("the API cannot change which account is the default");
        }

        let body = self.body(cells, &step.body, &[ACCOUNT])?;
        let record = Evidence::at(list.clone()).with("id", &id);
        Ok(Write::put(format!("{list}/{id}"), body, record))
    }

    fn accounts_path(&self, step: &Step<'p>, cells: &Cells<'p>) -> Planned<String> {
        let party = self.party(step, cells.text("party"))?;
        Ok(format!("/thirdparties/{party}/bankaccounts"))
    }

    /// The id of a third party, from its id, its alias, or a look-up such as
    /// `#thirdparty:name=Acme`.
    pub(super) fn party(&self, step: &Step<'p>, given: &str) -> Planned<String> {
        if given.is_empty() {
            return refuse("it names no third party; give `socid`");
        }
        let Some((by, wanted)) = given
            .strip_prefix("#thirdparty:")
            .and_then(|lookup| lookup.split_once('='))
        else {
            return self.id(PARTIES, given);
        };
        let fields: &[(&str, &str)] = match by {
            "name" => &[("name", "name")],
            "code" => &[
                ("customer_code", "code_client"),
                ("supplier_code", "code_fournisseur"),
            ],
            _ => return refuse(format!("`{given:.80}` looks up neither a name nor a code")),
        };

        let wanted = comparable(wanted);
        let mut found = Vec::new();
        for row in self.books.rows(PARTIES) {
            if fields
                .iter()
                .any(|(_, key)| comparable(&text(row, key)) == wanted)
            {
                found.push(text(row, "id"));
            }
        }
        for action in self.before(step) {
            if let Action::CreateParty(key, cells) = action
                && fields
                    .iter()
                    .any(|(name, _)| comparable(cells.text(name)) == wanted)
            {
                found.push(self.id(PARTIES, &key.id)?);
            }
        }

        found.sort();
        found.dedup();
        match found.as_slice() {
            [id] if !wanted.is_empty() => Ok(id.clone()),
            [] | [_] => refuse(format!("`{given:.80}` finds no third party")),
            several => refuse(format!(
                "`{given:.80}` finds several third parties: {}; give the id",
                several.join(", ")
            )),
        }
    }

    /// The name of a third party, from what [`Self::party`] gave.
    pub(super) fn party_name(&self, id: &str) -> Option<&str> {
        for (alias, action) in &self.creations {
            if let Action::CreateParty(_, cells) = action
                && self.ids.get(alias).map_or(*alias, String::as_str) == id
            {
                return Some(cells.text("name"));
            }
        }
        let mut parties = self.books.snapshot.third_parties.iter();
        Some(&parties.find(|party| party.id == id)?.name)
    }

    /// A record that the manifest creates is found again by its `ref_ext`.
    pub(super) fn keep_mark(&self, key: &Key<'p>, edit: &Cells<'p>) -> Planned<()> {
        if self.creations.contains_key(key.id.as_str()) && edit.by_name.contains_key("external_ref")
        {
            return refuse("give `ref_ext` in the operation that creates the record");
        }
        Ok(())
    }
}

fn comparable(name: &str) -> String {
    let name = entities::decode(name).replace('"', "").to_lowercase();
    Vec::from_iter(name.split_whitespace()).join(" ")
}
