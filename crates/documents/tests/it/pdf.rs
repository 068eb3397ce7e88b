//! What a PDF's pictures, lines, annotations and layers hide, and which files are too much.

use gate_documents::{Document, DocumentError, read};
use hayro::hayro_interpret::font::StandardFont;

use crate::lines;

const TEXT: &str = "BT /F 12 Tf 50 100 Td (Pay 918.40) Tj ET";
const STRUCK: Option<&str> = Some("it is struck out");
const ILLEGIBLE: Option<&str> = Some("it does not stand out from what is drawn under or over it");

const MISNAMED: Option<&str> = Some("its font draws other characters than the file names");

#[derive(Default)]
struct File<'a> {
    content: &'a str,
    catalog: &'a str,
    page: &'a str,
    resources: &'a str,
    /// Numbered from 5.
    objects: Vec<String>,
}

impl File<'_> {
    fn read(&self) -> Result<Document, DocumentError> {
        let mut objects = vec![
            format!("<</Type/Catalog/Pages 2 0 R{}>>", self.catalog),
            "<</Type/Pages/Kids[3 0 R]/Count 1>>".to_owned(),
            format!(
                "<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 400]/Contents 4 0 R{}/Resources<<\
                 /Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>/T 5 0 R>>{}>>>>",
                self.page, self.resources
            ),
            stream("", self.content),
        ];
        objects.extend(self.objects.clone());

        let mut file = "%PDF-1.7\n".to_owned();
        for (number, object) in (1..).zip(objects) {
            file += &format!("{number} 0 obj\n{object}\nendobj\n");
        }
        read((file + "trailer\n<</Root 1 0 R>>\n%%EOF\n").as_bytes())
    }

    fn why_hidden(&self) -> Option<&'static str> {
        let document = self.read().unwrap();
        let hidden = document.hidden.iter().find(|own| own.text.contains("918"));
        let is_shown = lines(&document).iter().any(|line| line.contains("918.40"));
        assert_eq!(is_shown, hidden.is_none(), "{}", self.content);
        hidden.map(|hidden| hidden.reason)
    }
}

fn stream(keys: &str, data: &str) -> String {
    format!(
        "<<{keys}/Length {}>>\nstream\n{data}\nendstream",
        data.len()
    )
}

fn grey_picture(keys: &str, grey: &str) -> String {
    let keys = format!(
        "/Subtype/Image/Width 1/Height 1/ColorSpace/DeviceGray/BitsPerComponent 8\
         /Filter/ASCIIHexDecode{keys}"
    );
    stream(&keys, &format!("{grey}>"))
}

#[test]
fn text_on_a_picture_is_looked_at() {
    for (picture, ink, reason) in [
        ("ff", "1 g", ILLEGIBLE),
        ("00", "0 g", ILLEGIBLE),
        ("80", "0.52 g", ILLEGIBLE),
        ("ff", "0 g", None),
        ("20", "1 g", None),
        ("ff", "0.7 g", None),
    ] {
        let file = File {
            content: &format!("q 400 0 0 400 0 0 cm /I Do Q {ink} {TEXT}"),
            resources: "/XObject<</I 5 0 R>>",
            objects: vec![grey_picture("", picture)],
            ..File::default()
        };
        assert_eq!(file.why_hidden(), reason, "{ink} on {picture}");
    }
}

#[test]
fn a_picture_with_a_mask_covers_only_where_it_is_opaque() {
    for (mask, reason) in [("ff", ILLEGIBLE), ("30", None)] {
        let file = File {
            content: &format!("{TEXT} 400 0 0 400 0 0 cm /I Do"),
            resources: "/XObject<</I 5 0 R>>",
            objects: vec![grey_picture("/SMask 6 0 R", "ff"), grey_picture("", mask)],
            ..File::default()
        };
        assert_eq!(file.why_hidden(), reason, "{mask}");
    }
}

#[test]
fn only_a_line_through_a_word_strikes_it_out() {
    for (before, after, reason) in [
        ("", "73 104 m 112 104 l S", STRUCK),
        ("1 0 0 RG 0 103 m 400 103 l S", "", STRUCK),
        ("", "73 103.5 39 0.6 re f", STRUCK),
        ("", "73 103.5 39 0.6 re 0 300 400 1 re f", STRUCK),
        ("", "2 w 73 102.6 m 112 102.6 l S", STRUCK),
        ("", "73 99 m 112 109 l S", STRUCK),
        ("", "BT /F 12 Tf 73 100 Td (----------) Tj ET", STRUCK),
        (
            "",
            "1 g BT /F 12 Tf 50 100 Td (Pay 918.40) Tj ET",
            ILLEGIBLE,
        ),
        ("", "/Multiply gs 0 90 400 30 re f", ILLEGIBLE),
        ("", "73 98.5 m 112 98.5 l S", None),
        ("", "40 97 100 13 re S 90 0 m 90 400 l S", None),
        ("", "49 104 m 72 104 l S", None),
        ("", "0 0 m 400 400 l S", None),
        ("0 104 m 400 104 l S 1 g 0 90 400 30 re f 0 g", "", None),
        ("", "/Multiply gs 1 1 0 rg 0 90 400 30 re f", None),
    ] {
        let file = File {
            content: &format!("{before} {TEXT} {after}"),
            resources: "/ExtGState<</Multiply<</BM/Multiply>>>>",
            ..File::default()
        };
        assert_eq!(
            file.why_hidden().is_some(),
            reason.is_some(),
            "{before} {after}"
        );
        if reason == STRUCK {
            assert_eq!(file.why_hidden(), STRUCK, "{before} {after}");
        }
    }
}

#[test]
fn an_annotation_counts_though_the_file_does_not_draw_it() {
    for (annotation, reason) in [
        ("/StrikeOut", STRUCK),
        ("/StrikeOut/QuadPoints[73 110 112 110 73 97 112 97]", STRUCK),
        ("/Line/L[73 104 112 104]/C[1 0 0]", STRUCK),
        ("/Ink/InkList[[73 104 90 103 112 104]]/C[0]", STRUCK),
        ("/Square/IC[1 1 1]", Some("it is covered")),
        ("/Highlight/C[0 0 0]", Some("it is covered")),
        ("/StrikeOut/F 2", None),
        ("/Highlight/C[1 1 0]", None),
        ("/Underline/C[0]", None),
        ("/Square/C[1 0 0]", None),
    ] {
        let file = File {
            content: TEXT,
            page: &format!("/Annots[<</Rect[73 97 112 110]/Subtype{annotation}>>]"),
            ..File::default()
        };
        assert_eq!(file.why_hidden(), reason, "{annotation}");
    }
}

#[test]
fn a_layer_that_is_off_is_reported_and_a_stamp_is_read() {
    let file = File {
        content: &format!(
            "/OC /L BDC {TEXT} EMC BT /F 20 Tf .8 .6 -.6 .8 90 200 Tm (PAID IN FULL) Tj ET BT /F 9 Tf 9 9 Td (top) Tj ET"
        ),
        catalog: "/OCProperties<</OCGs[5 0 R]/D<</OFF[5 0 R]>>>>",
        resources: "/Properties<</L 5 0 R>>",
        objects: vec!["<</Type/OCG/Name(L)>>".to_owned()],
        ..File::default()
    };
    assert_eq!(
        file.why_hidden(),
        Some("it is in a layer that is switched off")
    );
    assert_eq!(lines(&file.read().unwrap()), ["top", "PAID IN FULL"]);
}

#[test]
fn what_draws_itself_over_and_over_is_refused_at_once() {
    let form = "/Subtype/Form/BBox[0 0 9 9]";
    let forms = (6..16).map(|next| {
        let keys = format!("{form}/Resources<</XObject<</X {next} 0 R>>>>");
        stream(&keys, &"/X Do ".repeat(10))
    });
    let tile = "/PatternType 1/PaintType 1/BBox[0 0 9 9]/XStep 9/YStep 9";
    let tiles = (6..16).map(|next| {
        let keys = format!("{tile}/Resources<</Pattern<</P {next} 0 R>>>>");
        stream(&keys, &format!("/P scn {}", "0 0 9 9 re f ".repeat(10)))
    });
    let font = "<</Type/Font/Subtype/Type3/CharProcs<</a 6 0 R>>>>".to_owned();
    let letters = format!("BT ({}) Tj ET", "a".repeat(400_000));

    for (content, objects, limit) in [
        ("/X Do", forms.collect(), "300,000"),
        ("/P scn 0 0 9 9 re f", tiles.collect(), "300,000"),
        ("/X Do", vec![stream(form, "/X Do /X Do")], "24 deep"),
        ("/M gs", vec![stream(form, "/M gs")], "24 deep"),
        (
            "/T 9 Tf (a) Tj",
            vec![font, stream("", "/T 9 Tf (aa) Tj")],
            "24 deep",
        ),
        ("/X Do", vec![stream(form, &letters)], "300,000"),
        (
            "/X Do",
            vec![stream(form, &"q ".repeat(20_000))],
            "10,000 states",
        ),
        ("", vec![stream("/Filter[/Fl/RL]", "")], "only once"),
        ("", vec![stream("/Filter[/DCT/Fl]", "")], "only once"),
    ] {
        let file = File {
            content,
            resources: "/XObject<</X 5 0 R>>/Pattern<</P 5 0 R>>\
                /ExtGState<</M<</SMask<</S/Alpha/G 5 0 R>>>>>>",
            objects,
            ..File::default()
        };
        let error = file.read().unwrap_err().to_string();
        assert!(error.contains(limit), "{content}: {error}");
    }
}

#[test]
fn a_picture_is_as_large_as_its_own_header_says() {
    for (side, is_refused) in [(8, false), (60_000, true)] {
        let size = format!("{side:08x}{side:08x}");
        let zeros = |bytes: usize| "00".repeat(bytes);
        let codestream = format!("ff4fff5100290000{size}{}0001", zeros(24));
        let page = |size: &str| format!("00000000 30 00 01 00000013 {size}{}", zeros(11));
        let region = format!("00000001 26 00 01 00000012 {size}{}", zeros(10));

        for (filter, data) in [
            ("JPXDecode", codestream.clone()),
            (
                "JPXDecode",
                format!("0000000c6a5020200d0a870a 000000006a703263 {codestream}"),
            ),
            ("JBIG2Decode", page(&size)),
            ("JBIG2Decode", page("00000008ffffffff") + &region),
            (
                "JBIG2Decode",
                format!("00000000 10 00 01 00000007 00ffff{side:08x}"),
            ),
        ] {
            let keys = format!("/Subtype/Image/Width 8/Height 8/Filter[/ASCIIHexDecode/{filter}]");
            let file = File {
                content: "/I Do",
                resources: "/XObject<</I 5 0 R>>",
                objects: vec![stream(&keys, &format!("{data}>"))],
                ..File::default()
            };
            let is_limit = matches!(file.read(), Err(DocumentError::Limit(_)));
            assert_eq!(is_limit, is_refused, "{data}");
        }
    }
}

#[test]
fn a_picture_is_measured_through_its_wrapping_and_its_shared_parts() {
    for (side, is_refused) in [(8_u16, false), (60_000, true)] {
        // One stored block of deflate, which holds a JPEG's start and its frame's header.
        let jpeg = format!("7801 01 0f00 f0ff ffd8 ffc0000b08{side:04x}{side:04x}01011100>");
        let patterns = format!("00000000 10 00 00 00000007 00ffff{side:08x}>");
        let fax = format!("/CCF]/DecodeParms[null<</Columns {side}/Rows {side}>>]");

        for (filters, data) in [
            ("/FlateDecode/DCTDecode]", jpeg.as_str()),
            (
                "/JBIG2Decode]/DecodeParms[null<</JBIG2Globals 6 0 R>>]",
                ">",
            ),
            (&fax, ">"),
        ] {
            let keys = format!("/Subtype/Image/Width 8/Height 8/Filter[/AHx{filters}");
            let file = File {
                content: "/I Do",
                resources: "/XObject<</I 5 0 R>>",
                objects: vec![stream(&keys, data), stream("/Filter/AHx", &patterns)],
                ..File::default()
            };
            let is_limit = matches!(file.read(), Err(DocumentError::Limit(_)));
            assert_eq!(is_limit, is_refused, "{filters}");
        }
    }
}

fn helvetica() -> String {
    let (program, _) = StandardFont::Helvetica.get_font_data();
    let digits = (*program).as_ref().iter().map(|byte| format!("{byte:02x}"));
    stream("/Filter/AHx", &(String::from_iter(digits) + ">"))
}

#[test]
fn a_glyph_is_held_to_its_name_in_the_font() {
    let (program, index) = StandardFont::Helvetica.get_font_data();
    let program = skrifa::Font::new(program, index).unwrap();
    let font = "<</Type/Font/Subtype/Type0/Encoding/Identity-H/ToUnicode 6 0 R/DescendantFonts[<<\
        /Subtype/CIDFontType0/DW 556/FontDescriptor<</FontFile3 7 0 R>>>>]>>";

    for (name, reason) in [("seven", MISNAMED), ("nine", None)] {
        let code = format!("<{:04x}>", program.glyph_by_name(name).unwrap().to_u32());
        let file = File {
            content: &format!("BT /T 12 Tf 50 100 Td {code} Tj /F 12 Tf (18.40) Tj ET"),
            objects: vec![
                font.to_owned(),
                stream("", &format!("1 beginbfchar {code} <0039> endbfchar")),
                helvetica(),
            ],
            ..File::default()
        };
        assert_eq!(file.why_hidden(), reason, "{name}");
    }
}

#[test]
fn figures_that_their_font_draws_otherwise_are_hidden() {
    let map =
        "1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfchar <37> <0039> endbfchar";
    let standard = "/Type1/BaseFont/Helvetica";
    let renamed = format!("{standard}/Encoding<</Differences[55/nine]>>");

    // Code 0x37 is named 9 in each font, and draws a 7 unless the encoding says otherwise.
    for (font, text, reason) in [
        (standard, "718.40", MISNAMED),
        (standard, "7 918.40", MISNAMED),
        (standard, "918.40", None),
        (&renamed, "718.40", None),
        (
            "/Type1/FontDescriptor<</FontFile3 7 0 R>>",
            "718.40",
            MISNAMED,
        ),
        ("/Type1/FontDescriptor<</FontFile3 7 0 R>>", "918.40", None),
        (
            "/TrueType/Encoding/WinAnsiEncoding/FontDescriptor<</Flags 36/FontFile2 7 0 R>>",
            "718.40",
            MISNAMED,
        ),
    ] {
        let widths = format!("/FirstChar 32/LastChar 63/Widths[{}]", "556 ".repeat(32));
        let file = File {
            content: &format!("BT /T 12 Tf 50 100 Td ({text}) Tj ET"),
            objects: vec![
                format!("<</Type/Font/ToUnicode 6 0 R{widths}/Subtype{font}>>"),
                stream("", map),
                helvetica(),
            ],
            ..File::default()
        };
        assert_eq!(file.why_hidden(), reason, "{text} in {font}");
    }
}

#[test]
fn figures_whose_actual_text_is_another_are_hidden() {
    for (actual, reason) in [
        ("(Pay 118.40)", MISNAMED),
        ("<feff0031>", MISNAMED),
        ("(Pay 918,40)", None),
        ("()", None),
    ] {
        let file = File {
            content: &format!("/Span<</ActualText{actual}>>BDC /P BMC EMC {TEXT} EMC"),
            ..File::default()
        };
        assert_eq!(file.why_hidden(), reason, "{actual}");
    }
}
