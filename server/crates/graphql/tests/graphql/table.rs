use muster_graphql::table::to_html;

const CLEAN: &str = "name,price\nTea,\"1,50\"\n\"Say \"\"hi\"\"\",2\n";

#[test]
fn a_table_is_the_same_however_it_was_saved() {
    let clean = to_html(CLEAN).unwrap();
    assert_eq!(
        clean.html,
        "<table><thead><tr><th>name</th><th>price</th></tr></thead>\
         <tbody><tr><td>Tea</td><td>1,50</td></tr><tr><td>Say \"hi\"</td><td>2</td></tr></tbody></table>"
    );
    for saved in [
        "name;price\r\nTea;1,50\r\nSay \"hi\";2",
        "name\tprice\rTea\t1,50\rSay \"hi\"\t2\r",
        "name | price\nTea | 1,50\nSay \"hi\" | 2\n",
        "\n;\nname;price\n\nTea;1,50\n;\nSay \"hi\";2\n;\n",
        "sep=;\r\nname;price\r\nTea;1,50\r\nSay \"hi\";2\r\n",
    ] {
        assert_eq!(to_html(saved).unwrap(), clean, "{saved:?}");
    }
}

#[test]
fn a_title_above_the_header_becomes_the_caption() {
    let expected = to_html(CLEAN).unwrap().html.replace("<table>", "<table><caption>Prices</caption>");
    for title in ["Prices\n\n", "Prices,\n"] {
        assert_eq!(to_html(&format!("{title}{CLEAN}")).unwrap().html, expected);
    }
}

#[test]
fn a_cell_stays_text_and_a_long_row_loses_nothing() {
    let html = to_html("a,b\n<img src=x>,2,extra\n1,2").unwrap().html;
    assert!(html.contains("<td>&lt;img src=x&gt;</td><td>2</td><td>extra</td>"), "{html}");
}

#[test]
fn a_long_table_says_that_it_was_cut() {
    let table = to_html(&"1,2\n".repeat(5000)).unwrap();
    assert!(table.cut);
    assert_eq!(table.html.matches("<tr>").count(), 1001);
    assert_eq!(to_html("\n\n"), None);
}

#[test]
fn data_is_not_taken_for_a_title_or_a_separator() {
    for (text, start) in [
        (",price\ntea,2\ncoffee,3", "<th></th><th>price</th></tr></thead><tbody><tr><td>tea</td>"),
        ("Preis\n1,5\n2,5", "<th>Preis</th></tr></thead><tbody><tr><td>1,5</td>"),
        ("ann,a|b\nbob,c|d", "<th>ann</th><th>a|b</th>"),
    ] {
        assert!(to_html(text).unwrap().html.starts_with(&format!("<table><thead><tr>{start}")), "{text}");
    }
}
