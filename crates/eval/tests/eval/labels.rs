use shapeprint_eval::{Labels, read_text};

use crate::read;

pub fn pairs(labels: &Labels) -> Vec<(&str, &str)> {
    labels.entries().iter().map(|label| (label.name.as_str(), label.class.as_str())).collect()
}

const CLEAN: [(&str, &str); 3] = [("a.off", "café"), ("b.off", "café"), ("c.off", "desk")];

#[test]
fn a_table_reads_the_same_however_it_is_saved() {
    for text in [
        "a.off,café\nb.off,café\nc.off,desk",
        "name,class\r\na.off,café\r\n\r\nb.off,café\r\nc.off,desk\r\n",
        "File Name;Label;\ra.off;café;\r;;\rb.off;café;\rc.off;desk;\r",
        "sep=;\n\"a.off\";\"café\"\n\"b.off\";\"café\"\n\"c.off\";\"desk\"\n",
        "a.off\tcafé\nb.off\tCAFÉ\n  \nc.off\tdesk\n",
        "a.off café\nb.off café.\nc.off desk\n",
        "a.off, \"cafe\u{301}\"\n b.off , café \nc.off, “desk”\nd.off,\na.off,café\n",
        "My shapes, all of them\nExported,2020\n\nCLASS,notes,Name\ncafé,\"x,\ny\",a.off\ncafé,,b.off\ndesk,z,c.off",
        "My shapes\n\na.off,café\nb.off,café\nc.off,desk\n",
        ",id,name,file,label,class\n0,1,A,a.off,x,café\n1,2,B,b.off,x,café\n2,3,C,c.off,x,desk\n",
        "name,class\na.off,café\nd.off,NA\nb.off,café\ne.off,#N/A\nc.off,desk\n",
        "Datei;Klasse\na.off;café\nb.off;café\nc.off;desk\n",
        "café,a.off\ncafé,b.off\ndesk,c.off\n",
        ",a.off,café\n,b.off,café\n,c.off,desk\n",
        "```csv\nname,class\na.off,café\n# more\nname,class\nb.off,café\nc.off,desk\n```\n",
    ] {
        let labels = Labels::parse(text, "l.csv").unwrap_or_else(|e| panic!("{text:?}: {e}"));
        assert_eq!(pairs(&labels), CLEAN, "{text:?}");
    }
}

#[test]
fn a_first_row_of_data_is_not_taken_for_a_header() {
    for text in
        ["model,chair\nother,chair\n", "a.off,type\nb.off,desk\n", "cup,x\nmug,y\n", "1,a\n2,b"]
    {
        assert_eq!(Labels::parse(text, "l.csv").unwrap().entries().len(), 2, "{text:?}");
    }
}

#[test]
fn an_unclear_table_is_refused_with_the_cause() {
    for (text, expected) in [
        ("", "the file is empty"),
        ("name,class\n", "gives no shape a class"),
        ("a.off\nb.off\n", "no row has a name and a class"),
        ("a,b;c\nd,e;f\n", "could be ',' or ';'"),
        ("a,1,x\nb,2,y\n", "line 1: 3 columns"),
        ("name,label,category\na,b,c\n", "line 1: the class could be in column \"label\" or"),
        ("name,class\n\n\na,b.off,chair\n", "line 4: unexpected \"chair\" in column 3"),
        ("a.off,x\rb.off,x\r\rc.off;x\r", "line 4: expected a name, a separator and a class"),
        ("name,class\na,\"x\nb,y\n", "line 2: \"x\\nb,y\" holds a line break"),
        ("a.off;x\nb.off,x\nc.off,x\n", "line 1: expected a name, a separator and a class"),
        ("name,class\na,x\nb,#REF!\n", "line 3: \"#REF!\" is a failed formula"),
        ("name,class\n,x\n", "line 2: class \"x\" has no name"),
        (
            "a.off,x\nb.off,x\na.off,y\n",
            "line 3: \"a.off\" is in class \"y\" here, but in \"x\" on line 1",
        ),
    ] {
        let message = Labels::parse(text, "l.csv").unwrap_err().to_string();
        assert!(
            message.starts_with("l.csv: ") && message.contains(expected),
            "{text:?}: {message}"
        );
    }
}

#[test]
fn files_are_decoded_by_their_byte_order_mark() {
    let text = "\u{feff}name\tclass\r\na.off\tcafé\r\nb.off\tcafé\r\nc.off\tdesk\r\n";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    for bytes in [text.as_bytes().to_vec(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(pairs(&read(bytes, |path| Labels::read(path)).unwrap()), CLEAN);
    }
    let latin1 = read(b"name,class\r\na.off,caf\xe9\r\n", |path| Labels::read(path));
    assert!(latin1.unwrap_err().contains("line 2: not UTF-8"));
    assert_eq!(read("\u{feff}a\r\nb\rc\n", |path| read_text(path)).unwrap(), "a\nb\nc\n");
}

#[test]
fn one_table_gives_styles_and_types() {
    let class = |heading| {
        let text = "File;Class;Style;Type\na.obj;x;Ming;bed\n";
        Some(
            read(text, |path| Labels::read_column(path, heading)).unwrap()?.entries()[0]
                .class
                .clone(),
        )
    };
    assert_eq!(
        ["style", "type", "colour"].map(class),
        [Some("Ming".into()), Some("bed".into()), None]
    );
}

#[test]
fn folders_give_the_class_that_their_owner_meant() {
    let cases: [(&[&str], &[&str]); 6] = [
        (
            &["alien/train/T1.obj", "alien/Test/T2.obj", "train/ant/T3.obj"],
            &["alien", "alien", "ant"],
        ),
        (
            &["home/cup/a.off", "home/cup/b.off", "home/lamp/c.off", "d.off"],
            &["cup", "cup", "lamp"],
        ),
        (&["cup/1/models/m.obj", "cup/2/models/m.obj", "pen/3/m.obj"], &["cup", "cup", "pen"]),
        (&["apple/textured.obj", "pear/textured.obj"], &["apple", "pear"]),
        (&["cup/a.off", "cup/stl/b.stl", "cup/tall/tall.obj"], &["cup", "cup", "cup"]),
        (&["train/a.off", "test/b.off"], &[]),
    ];
    for (names, expected) in cases {
        let labels = Labels::from_folders(names);
        let classes: Vec<_> = pairs(&labels).into_iter().map(|(_, class)| class).collect();
        assert_eq!(classes, expected);
    }
}
