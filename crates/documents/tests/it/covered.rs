//! Text under a picture or a shape, in Word documents and workbooks.

use gate_documents::read;

use crate::{
    lines,
    packages::{docx, xlsx_with_drawing},
};

const PICTURE: &str = "<pic/>";
const FILLED: &str = "<wsp><spPr><solidFill/></spPr></wsp>";
const FRAME: &str = "<wsp><spPr><noFill/></spPr><style><fillRef idx='1'/></style></wsp>";
const FAINT: &str =
    "<wsp><spPr><solidFill><srgbClr><alpha val='20000'/></srgbClr></solidFill></spPr></wsp>";

/// A run with a drawing of 100 by 12 points. `left` and `top` are in points.
fn floating(keys: &str, from: &str, [left, top]: [i32; 2], content: &str) -> String {
    let [left, top] = [left * 12_700, top * 12_700];
    format!(
        "<r><drawing><anchor {keys}><positionH relativeFrom='column'><posOffset>{left}</posOffset></positionH>\
         <positionV relativeFrom='{from}'><posOffset>{top}</posOffset></positionV>\
         <extent cx='1270000' cy='152400'/>{content}</anchor></drawing></r>"
    )
}

/// Of three lines, 12 points high and 24 apart. The drawing is tied to the first.
fn shown_in_word(drawing: &str) -> String {
    let line = |runs: &str, text| {
        format!("<p><pPr><spacing after='240'/></pPr>{runs}<r><t>{text}</t></r></p>")
    };
    let body = [line(drawing, "one"), line("", "two"), line("", "three")].concat();
    lines(&read(&docx(&body, "")).unwrap()).join(" ")
}

#[test]
fn what_floats_in_front_of_a_paragraph_hides_it() {
    let legacy = |keys: &str, layer| {
        format!(
            "<r><pict><rect {keys} style='position:absolute;margin-top:24pt;width:1in;height:12pt;z-index:{layer}'/></pict></r>"
        )
    };
    for (drawing, shown) in [
        (floating("", "paragraph", [0, 0], PICTURE), "two three"),
        (floating("", "paragraph", [0, 24], FILLED), "one three"),
        (floating("", "page", [0, 120], FILLED), "one two"),
        (floating("", "margin", [0, 24], PICTURE), "one three"),
        (legacy("", 1), "one three"),
    ] {
        assert_eq!(shown_in_word(&drawing), shown, "{drawing}");
    }

    for drawing in [
        floating("", "paragraph", [300, 0], PICTURE),
        floating("", "page", [0, 20], PICTURE),
        floating("", "paragraph", [0, 90], PICTURE),
        floating("behindDoc='1'", "paragraph", [0, 0], PICTURE),
        floating("", "paragraph", [0, 0], "<wrapSquare/><pic/>"),
        floating("", "paragraph", [0, 0], "<docPr hidden='1'/><pic/>"),
        floating("", "paragraph", [0, 0], FRAME),
        floating("", "paragraph", [0, 0], FAINT),
        legacy("filled='f'", 1),
        legacy("", -1),
    ] {
        assert_eq!(shown_in_word(&drawing), "one two three", "{drawing}");
    }
}

#[test]
fn a_text_box_is_covered_only_by_what_is_in_front_of_it() {
    let content =
        "<wsp><spPr><solidFill/></spPr><txbxContent><p><r><t>box</t></r></p></txbxContent></wsp>";
    let text_box = floating("relativeHeight='5'", "paragraph", [300, 0], content);
    for (layer, shown) in [(4, "one box two three"), (6, "one two three")] {
        let keys = format!("relativeHeight='{layer}'");
        let picture = floating(&keys, "paragraph", [300, 0], "<wrapSquare/><pic/>");
        assert_eq!(shown_in_word(&(picture + &text_box)), shown);
    }
}

#[test]
fn a_shape_hides_one_cell_of_a_word_table() {
    let cell = |runs: &str, text| format!("<tc><p>{runs}<r><t>{text}</t></r></p></tc>");
    let cover = floating("", "paragraph", [0, 0], FILLED);
    let body = format!(
        "<tbl><tblGrid><gridCol w='4000'/><gridCol w='4000'/></tblGrid><tr>{}{}</tr><tr>{}{}</tr></tbl>",
        cell("", "Net"),
        cell(&cover, "918.40"),
        cell("", "Total"),
        cell("", "18.40")
    );
    let document = read(&docx(&body, "")).unwrap();
    assert_eq!(lines(&document), ["Net", "Total\t18.40"]);
    assert_eq!(document.hidden[0].text, "918.40");
}

#[test]
fn a_drawing_hides_the_cells_whose_text_is_under_it() {
    let corner =
        |name, column, row| format!("<{name}><col>{column}</col><row>{row}</row></{name}>");
    let from = corner("from", 1, 1);
    let to = corner("to", 2, 2);
    let over_b2 = |shape| format!("<twoCellAnchor>{from}{to}{shape}</twoCellAnchor>");
    let sized = |width: u32| {
        let width = width * 12_700;
        format!("<oneCellAnchor>{from}<ext cx='{width}' cy='190500'/><pic/></oneCellAnchor>")
    };
    let note = |keys| {
        format!(
            "<shape><ClientData ObjectType='Note'><Anchor>1,0,1,0,2,0,2,0</Anchor>{keys}</ClientData></shape>"
        )
    };
    let absolute = "<absoluteAnchor><pos x='0' y='190500'/><ext cx='2540000' cy='190500'/><graphicFrame/></absoluteAnchor>";

    for (element, drawing, shown) in [
        ("drawing", over_b2(PICTURE), "1\t2 3"),
        ("drawing", over_b2(FILLED), "1\t2 3"),
        ("drawing", over_b2(FRAME), "1\t2 3\t4"),
        ("drawing", over_b2(FAINT), "1\t2 3\t4"),
        ("drawing", sized(110), "1\t2 3"),
        ("drawing", sized(60), "1\t2 3\t4"),
        ("drawing", absolute.to_owned(), "1\t2"),
        ("legacyDrawing", note("<Visible/>"), "1\t2 3"),
        ("legacyDrawing", note(""), "1\t2 3\t4"),
    ] {
        let sheet = format!(
            "<cols><col min='2' max='2' width='20'/></cols><sheetData><row><c><v>1</v></c><c><v>2</v></c></row>\
             <row><c><v>3</v></c><c><v>4</v></c></row></sheetData><{element} id='drawing'/>"
        );
        let document = read(&xlsx_with_drawing(&sheet, "", &drawing)).unwrap();
        assert_eq!(lines(&document).join(" "), shown, "{drawing}");
    }
}
