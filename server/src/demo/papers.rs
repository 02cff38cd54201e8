//! The demo's artifacts: each path with its tag and its versions, oldest first.

pub(super) const PAPERS: [(&str, &str, &[&str]); 4] = [
    ("signs/logo.svg", "signs", &[LOGO]),
    ("supplier.json", "stock", &[r#"{"name":"Mill and Dairy","delivers":["Monday","Thursday"],"minimum":40.00}"#]),
    ("reports/last-week.csv", "sales", &["Item;Sold;Takings\nbread;212;678,40\ncoffee;340;952,00\nmilk;98;107,80\n"]),
    ("guides/signs.md", "signs", &[GUIDE, LONGER_GUIDE]),
];

const LOGO: &str = r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 240 140">
<rect width="240" height="140" rx="12" fill="#f4ead8"/>
<path d="M80 50h70v30a30 30 0 0 1-30 30h-10a30 30 0 0 1-30-30zM150 58h10a14 14 0 0 1 0 28h-11M100 24v14M115 20v18M130 24v14"
fill="none" stroke="#7a4a21" stroke-width="7" stroke-linecap="round" stroke-linejoin="round"/>
</svg>
"##;

const GUIDE: &str = "# How we write signs\n\n- Say it in one line.\n- Write prices like `1.25`.\n";
const LONGER_GUIDE: &str = "# How we write signs\n\n- Say it in one line, and kindly.\n- Write prices like `1.25`.\n- Give dates as *1 May*.\n";
