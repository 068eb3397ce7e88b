//! What Word documents and workbooks show and hide.

use gate_documents::{Document, read};

use crate::{
    lines,
    packages::{docx, xlsx},
};

fn hidden(document: &Document) -> Vec<&str> {
    document
        .hidden
        .iter()
        .map(|hidden| hidden.text.as_str())
        .collect()
}

fn paragraph(text: &str) -> String {
    format!("<p><r><t>{text}</t></r></p>")
}

#[test]
fn word_hides_text_directly_and_by_a_style() {
    let styles = "<style styleId='base'><rPr><vanish/></rPr></style>\
        <style styleId='heir'><basedOn val='base'/></style>\
        <style styleId='loop'><basedOn val='loop'/></style>";
    for (paragraph, run, is_seen) in [
        ("", "<vanish/>", false),
        ("", "<strike/>", false),
        ("", "<dstrike val='true'/>", false),
        ("", "<color val='FEFEFE'/>", false),
        ("", "<color val='000000' themeColor='background1'/>", false),
        ("", "<highlight val='black'/>", false),
        ("", "<sz val='2'/>", false),
        ("", "<rStyle val='heir'/>", false),
        ("", "<rStyle val='loop'/>", false),
        ("<pStyle val='heir'/>", "", false),
        ("<pStyle val='heir'/>", "<vanish val='0'/>", true),
        ("<shd fill='000080'/>", "<color val='FFFFFF'/>", true),
        ("<shd fill='000000'/>", "", true),
        ("<rPr><vanish/></rPr>", "", true),
    ] {
        let body = format!("<p><pPr>{paragraph}</pPr><r><rPr>{run}</rPr><t>9.00</t></r></p>");
        let document = read(&docx(&body, styles)).unwrap();
        assert_eq!(lines(&document) == ["9.00"], is_seen, "{body}");
        assert_eq!(hidden(&document) == ["9.00"], !is_seen, "{body}");
    }
}

#[test]
fn word_joins_runs_as_they_are_printed() {
    for (runs, shown) in [
        (
            "<r><t>7,</t></r><hyperlink><r><t>200</t></r></hyperlink>",
            "7,200",
        ),
        (
            "<r><t>1</t></r><del><r><delText>2</delText></r></del><ins><r><t>3</t></r></ins>",
            "13",
        ),
        (
            "<r><t>1</t></r><r><rPr><strike/></rPr><t>2</t></r><r><t>3</t></r>",
            "1\t3",
        ),
        (
            "<r><t>10</t></r><r><rPr><vertAlign val='superscript'/></rPr><t>2</t></r>",
            "10\t2",
        ),
        (
            "<r><fldChar fldCharType='begin'/><t>code</t><fldChar fldCharType='separate'/><t>result</t>\
             <fldChar fldCharType='end'/></r>",
            "result",
        ),
    ] {
        let document = read(&docx(&format!("<p>{runs}</p>"), "")).unwrap();
        assert_eq!(lines(&document), [shown]);
    }
}

#[test]
fn a_word_table_has_rows_and_its_style_shades_its_heading() {
    let styles = "<style type='table' styleId='t'><tblStylePr type='firstRow'><tcPr><shd fill='000080'/></tcPr></tblStylePr></style>";
    let white = "<p><r><rPr><color val='FFFFFF'/></rPr><t>Fee</t></r></p>";
    let [a, b, c] = ["14", "620", "net"].map(paragraph);
    let body = format!(
        "<tbl><tblPr><tblStyle val='t'/></tblPr><tr><tc>{white}</tc></tr>\
         <tr><tc>{a}</tc><tc>{b}{c}</tc><tc>{white}</tc></tr><tr><trPr><del/></trPr><tc>{a}</tc></tr></tbl>"
    );

    let document = read(&docx(&body, styles)).unwrap();
    assert_eq!(lines(&document), ["Fee", "14\t620", "net"]);
    assert_eq!(hidden(&document), ["Fee", "14"]);
    let rows = Vec::from_iter(document.pages[0].lines.iter().map(|line| line.row));
    assert_eq!(rows, [Some(1), Some(2), Some(2)]);
}

#[test]
fn a_workbook_shows_its_cells_in_their_formats_and_keeps_hidden_ones_apart() {
    let styles = "<numFmts><numFmt numFmtId='164' formatCode=';;;'/></numFmts>\
        <fonts><font/><font><color theme='0'/></font><font><strike/></font></fonts>\
        <fills><fill/><fill><patternFill patternType='solid'><fgColor rgb='FF000080'/></patternFill></fill></fills>\
        <cellXfs><xf/><xf numFmtId='14'/><xf numFmtId='10'/><xf numFmtId='164'/><xf fontId='1'/>\
        <xf fontId='1' fillId='1'/><xf fontId='2'/></cellXfs>";
    let sheet = "<cols><col min='9' max='9' hidden='1'/></cols><sheetData>\
        <row r='3'><c s='1'><v>46006</v></c><c s='2'><v>0.055</v></c><c s='5' t='s'><v>0</v></c><c r='I3'><v>1</v></c></row>\
        <row hidden='1'><c><v>2</v></c></row>\
        <row><c s='3'><v>3</v></c><c s='4'><v>4</v></c><c s='6'><v>5</v></c><c><f>A1</f><v/></c></row>\
        <row><c><v>6</v></c><c><v>7</v></c></row></sheetData><mergeCells><mergeCell ref='A6:B6'/></mergeCells>";

    let document = read(&xlsx(sheet, styles)).unwrap();
    assert_eq!(lines(&document), ["2025-12-15\t5.50%\tShared", "6"]);
    assert_eq!(document.pages[0].lines[0].number, Some(3));
    let mut hidden = hidden(&document);
    hidden.sort_unstable();
    assert_eq!(hidden, ["1", "2", "3", "4", "5", "7", "Shared"]);
    assert!(document.unread[0].starts_with("1 of its formulas"));
}

#[test]
fn a_conditional_format_hides_the_cells_for_which_it_may_hold() {
    let styles = "<dxfs><dxf><font><color rgb='FFFFFFFF'/></font></dxf><dxf><font><color rgb='FFFF0000'/></font></dxf></dxfs>";
    let cells = "<sheetData><row><c><v>1</v></c><c><v>2</v></c><c><v>3</v></c></row></sheetData>";
    for (rule, shown) in [
        ("type='cellIs' operator='greaterThan' dxfId='0'", "1\t3"),
        ("type='expression' dxfId='0'", "3"),
        ("type='expression' dxfId='1'", "1\t2\t3"),
    ] {
        let sheet = format!(
            "{cells}<conditionalFormatting sqref='A1:B9'><cfRule {rule}><formula>1</formula></cfRule></conditionalFormatting>"
        );
        assert_eq!(
            lines(&read(&xlsx(&sheet, styles)).unwrap()),
            [shown],
            "{rule}"
        );
    }
}
