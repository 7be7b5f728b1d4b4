//! The frame of every page.

use crate::{Markup, markup};

/// A page with the report's style and script, for any content. It may load nothing.
pub fn document(title: &str, body: Markup) -> String {
    let page = markup!(
        r#"<!DOCTYPE html>
{}
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{}</title>
<style>
{}{}</style>
</head>
<body>
<main>
{}
</main>
<script>
{}</script>
</body>
</html>
"#,
        Markup::trusted(crate::SIGNATURE),
        title,
        Markup::trusted(include_str!("page.css")),
        Markup::trusted(include_str!("pictures.css")),
        body,
        Markup::trusted(include_str!("page.js")),
    );
    page.into_string()
}
