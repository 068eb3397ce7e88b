//! What a reader with nothing else needs: how to verify the folder, and what its words mean.

use gate_core::{Lang, Text, say};

use super::journal;
use crate::{
    FORMAT,
    folder::DESCRIPTION,
    page::{Cell, PageSection, Style::*, Table},
    words,
};

const POWERSHELL: &str = "Get-Content SHA256SUMS | \
    ForEach-Object { $sum, $file = $_ -split '\\s+'; \
    \"$file $((Get-FileHash $file).Hash -eq $sum)\" }";

/// A system, the command that verifies the files, and the one that prints the pack's digest.
const COMMANDS: [[&str; 3]; 3] = [
    [
        "Windows (PowerShell)",
        POWERSHELL,
        "Get-FileHash SHA256SUMS",
    ],
    [
        "macOS",
        "shasum -a 256 -c SHA256SUMS",
        "shasum -a 256 SHA256SUMS",
    ],
    ["Linux", "sha256sum -c SHA256SUMS", "sha256sum SHA256SUMS"],
];

/// The tables for a spreadsheet, and what each holds.
const SHEETS: [(&str, Text); 6] = [
    ("tables/invoices.csv", Text::new("invoices", "factures")),
    ("tables/payments.csv", Text::new("payments", "règlements")),
    ("tables/gaps.csv", Text::new("gaps", "lacunes")),
    ("tables/checks.csv", Text::new("checks", "contrôles")),
    (
        "tables/approvals.csv",
        Text::new("approvals", "approbations"),
    ),
    (
        "tables/snapshots.csv",
        Text::new("snapshots", "instantanés"),
    ),
];

const COMMAND_COLUMNS: [Text; 3] = [
    Text::new("System", "Système"),
    Text::new("1. The files", "1. Les fichiers"),
    Text::new("2. The list", "2. La liste"),
];
const FILE_COLUMNS: [Text; 2] = [
    Text::new("File", "Fichier"),
    Text::new("Content", "Contenu"),
];
const TERM_COLUMNS: [Text; 2] = [Text::new("Term", "Terme"), Text::new("Meaning", "Sens")];

pub(super) fn verifying(lang: Lang) -> PageSection {
    let title = say!(lang, "Verifying this pack", "Vérifier ce dossier");
    let mut section = PageSection::new("verify", title);
    section.paragraph(Plain.of(say!(
        lang,
        "The file SHA256SUMS lists the fingerprint of every other file. Open a terminal in this \
         folder, and run the first command: every line must end in OK, or True. A file that it \
         does not name was added later.",
        "Le fichier SHA256SUMS donne l'empreinte de chacun des autres fichiers. Ouvrez un \
         terminal dans ce dossier et lancez la première commande\u{a0}: chaque ligne doit finir \
         par OK, Réussi ou True. Un fichier qu'elle ne cite pas a été ajouté après coup."
    )));
    section.paragraph(Plain.of(say!(
        lang,
        "Someone who changed a file could change that list too. So ask the firm for the pack's \
         own fingerprint, by another channel than the one that brought you this folder. The \
         second command must print the same.",
        "Qui modifierait un fichier pourrait aussi modifier cette liste. Demandez donc à \
         l'entreprise l'empreinte du dossier lui-même, par un autre canal que celui qui vous l'a \
         apporté. La seconde commande doit afficher la même."
    )));

    let rows = COMMANDS.map(|[system, first, second]| {
        [Short.of(system), Code.of(first), Code.of(second)].map(Cell::from)
    });
    section.table(Table::new(COMMAND_COLUMNS, lang, rows));
    section.titled_table(
        say!(lang, "The other files", "Les autres fichiers"),
        files_table(lang),
    );
    section
}

fn files_table(lang: Lang) -> Table {
    let mut rows = Vec::new();
    let mut add = |path: &str, content: String| {
        rows.push([Short.of(path).linked_to(path), Plain.of(content)].map(Cell::from));
    };

    add(
        "summary.md",
        say!(lang, "A short summary.", "Un court résumé."),
    );
    for (path, content) in SHEETS {
        let content = content.get(lang);
        add(
            path,
            say!(
                lang,
                "For a spreadsheet: {content}.",
                "Pour un tableur\u{a0}: {content}."
            ),
        );
    }
    add(
        journal::PAGE,
        say!(
            lang,
            "The journal, to be read.",
            "Le journal, sous forme lisible."
        ),
    );
    add(
        journal::RECORDS,
        say!(
            lang,
            "The exact records. In each line, “hash” is the SHA-256 of the 32 bytes of “previous”, \
         followed by “record”.",
            "Les lignes exactes. Dans chacune, «\u{a0}hash\u{a0}» est le SHA-256 des 32 octets de \
         «\u{a0}previous\u{a0}», suivis de «\u{a0}record\u{a0}»."
        ),
    );
    add(
        DESCRIPTION,
        say!(
            lang,
            "The pack's description, in format {FORMAT}.",
            "La description du dossier, au format {FORMAT}."
        ),
    );
    Table::new(FILE_COLUMNS, lang, rows)
}

pub(super) fn terms(lang: Lang) -> PageSection {
    let mut section = PageSection::new("terms", say!(lang, "Terms", "Lexique"));
    let rows = words::GLOSSARY.iter().map(|term| {
        let name = Strong.of(term.name.get(lang));
        let meaning = Plain.of(term.meaning.get(lang));
        [name.into(), meaning.into()]
    });
    section.table(Table::new(TERM_COLUMNS, lang, rows));
    section
}
