use shapeprint_contour::{Error, Outline};

use crate::polar;

fn message(text: &str) -> String {
    Outline::from_csv(text.as_bytes()).unwrap_err().to_string()
}

#[test]
fn tables_are_read_as_people_save_them() {
    let texts = [
        "0,0\n2.5,0\n2.5,-1\n",
        "\u{feff}X , Y\r\n0, 0\r\n\r\n2.5, 0\r\n2.5, -1\r\n,\r\n",
        "Leaf 7, traced in 2024\r\ry;x\r0;0\r0;2,5\r-1;2,5",
        "# from the scanner\n# x y\n  0   0\n2.5e0 0\n2.5 \u{2212}1\n",
        "id\tx (mm)\ty (mm)\tnote\n1\t0\t0\tstart\n2\t2,5\t0\n3\t2,5\t-1\t\n",
        ",x,y\n0,0,0\n1,\"2,5\",0\n,x,y\n2,2.5,-1\n",
        "# y x\n0 0\n0 2.5\n-1 2.5\n",
        "# y,x\n0,0\n0,2.5\n-1,2.5\n",
        "# y before x is not the order\n0 0\n2.5 0\n2.5 -1\n",
        "east,north\n\"0\",\"0\"\n\"2.5\",\"0\"\n\"2.5\",\"-1\"\n",
    ];
    let utf16 = texts[1].encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in texts.map(|text| text.as_bytes().to_vec()).into_iter().chain([utf16]) {
        let outline = Outline::from_csv(&bytes);
        let expected = Outline::new(vec![[0.0, 0.0], [2.5, 0.0], [2.5, -1.0]]);
        assert_eq!(outline, expected, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_bad_row_is_named() {
    assert!(
        message("x,y\n0,0\n\n\n1,o\n1,1\n").starts_with("line 5: expected a number in column 2")
    );
    assert!(message("0,o\n1,0\n1,1\n0,1\n").starts_with("line 1:"));
    assert!(message("x,y\n0,\n1,0\n1,1\n0,1\n").starts_with("line 2:"));
    assert!(message(",5\n1,0\n1,1\n0,1\n").starts_with("line 1:"));
    assert!(message("0,0\n1,NaN\n1,1\n").starts_with("line 2:"));
    assert!(message("0,0\n#DIV/0!,0\n1,1\n0,1\n").starts_with("line 2:"));
    assert!(message("0\t0\n1,234\t0\n950\t800\n").contains("may group thousands"));
    assert!(message("0;0\n1.200;0,5\n950;800\n").contains("\"1.200\" may group thousands"));
    assert!(message("0,0\n#N/A,#N/A\n1,0\n1,1\n").starts_with("line 2:"));
    assert!(message("x,y\nNA,NA\n0,0\n1,0\n1,1\n").starts_with("line 2:"));
    assert!(message("0,0,0\n1,0,0\n1,1,0\n").contains("add a header"));
    assert!(message("x,y\n0,5,0\n1,0\n1,1\n").contains("decimal comma"));
    assert!(message("file,class\na.png,1\nb.png,2\n").contains("expected rows of x and y"));
    assert!(message("").contains("expected rows of x and y"));
}

#[test]
fn open_flat_and_shuffled_curves_are_refused() {
    let table = |points: &[[f64; 2]]| -> String {
        points.iter().map(|[x, y]| format!("{x},{y}\n")).collect()
    };
    let circle = polar(50, |_| 1.0);
    let arc = &circle.points()[..40];
    assert!(message(&table(arc)).contains("the curve is open"));
    assert!(Outline::from_csv(table(&[arc, &arc[..1]].concat()).as_bytes()).is_ok());
    let wave: Vec<_> = (0..70).map(|k| [f64::from(k), (f64::from(k) / 10.0).sin()]).collect();
    assert!(message(&table(&wave)).contains("the curve is open"));
    assert!(message("0,0\n1,1\n2,2\n").contains("no area"));
    assert!(message("0,0\n1,1\n").contains("at least 3 points"));

    let shuffled = (0..50).map(|k| circle.points()[k * 7 % 50]).collect();
    assert_eq!(Outline::new(shuffled), Err(Error::Tangled));
    assert!(matches!(Outline::new(vec![[f64::INFINITY, 0.0]; 3]), Err(Error::OutOfRange { .. })));
}
