//! A line chart for a page. Its series differ by dash as well as by colour, and any number of points will do.

pub use super::axis::Unit;
use super::axis::{Axis, percent};
use crate::{Markup, markup};

/// A longer series keeps only the extremes in each of this many columns.
const COLUMNS: usize = 600;
/// A series with no more changes than this has the value of each written beside it.
const MOST_LABELS: usize = 5;

#[derive(Debug, Clone)]
pub struct Series {
    pub name: String,
    /// In the order of x. A y that is no finite number leaves a gap.
    pub points: Vec<(f64, f64)>,
}

/// Up to four series.
#[derive(Debug, Clone)]
pub struct Chart {
    pub title: String,
    pub x: Unit,
    pub y: Unit,
    pub series: Vec<Series>,
    /// Each value holds until the next point. Otherwise points are joined by straight lines.
    pub is_stepped: bool,
    /// A place along x to point at, and what to call it.
    pub mark: Option<(f64, String)>,
}

/// A labelled line down a plot.
pub(super) fn flag(at: f64, label: &str) -> Markup {
    let class = if at > 0.6 { "flag late" } else { "flag" };
    markup!(r#"<div class="{}" style="--at:{}"><span>{}</span></div>"#, class, percent(at), label)
}

fn thinned(points: &[(f64, f64)], x: Axis) -> Vec<(f64, f64)> {
    if points.len() <= 3 * COLUMNS {
        return points.to_vec();
    }
    let column = |point: &(f64, f64)| (x.place(point.0) * COLUMNS as f64) as usize;
    let extremes = |points: &[(f64, f64)]| {
        let by_y = |a: &usize, b: &usize| points[*a].1.total_cmp(&points[*b].1);
        let mut kept =
            [(0..points.len()).min_by(by_y), (0..points.len()).max_by(by_y), Some(points.len() - 1)];
        kept.sort();
        kept.into_iter().flatten().map(|index| points[index]).collect::<Vec<_>>()
    };
    points.chunk_by(|a, b| column(a) == column(b)).flat_map(extremes).collect()
}

impl Chart {
    pub fn new(title: &str, x: Unit, y: Unit) -> Chart {
        Chart { title: title.into(), x, y, series: Vec::new(), is_stepped: false, mark: None }
    }

    pub fn with(mut self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Chart {
        self.series.push(Series { name: name.into(), points: points.into_iter().collect() });
        self
    }

    fn most(&self, value: impl Fn(&(f64, f64)) -> f64) -> f64 {
        let values = self.series.iter().flat_map(|series| &series.points).map(value);
        values.filter(|value| value.is_finite()).fold(0.0, f64::max)
    }

    /// Both axes start at zero.
    pub fn render(&self) -> Markup {
        self.render_on(Axis::new(self.x, 0.0, self.most(|point| point.0)), 0.0)
    }

    fn path(&self, series: &Series, x: Axis, y: Axis) -> String {
        let (mut path, mut is_drawing) = (String::new(), false);
        for (along, value) in thinned(&series.points, x) {
            let (left, top) = (x.place(along) * 1_000.0, (1.0 - y.place(value)) * 1_000.0);
            if is_drawing && self.is_stepped {
                path += &format!("H{left:.1}");
            }
            if value.is_finite() {
                path += &format!("{}{left:.1} {top:.1}", if is_drawing { "L" } else { "M" });
            }
            is_drawing = value.is_finite();
        }
        path
    }

    /// The points at which the value changed, if they are few. Those that would cover the next are left out.
    fn labels(&self, series: &Series, x: Axis, y: Axis) -> Markup {
        let mut points = series.points.clone();
        points.dedup_by_key(|point| point.1.to_bits());
        if points.len() > MOST_LABELS {
            return Markup::default();
        }
        let label = |(index, &(along, value)): (usize, &(f64, f64))| {
            let height = if value.is_finite() { value } else { points[index.checked_sub(1)?].1 };
            let is_near = |next: &(f64, f64)| {
                x.place(next.0) - x.place(along) < 0.08 && (y.place(next.1) - y.place(height)).abs() < 0.12
            };
            let text = if value.is_finite() { self.y.spell(value) } else { "none".into() };
            let (left, up) = (percent(x.place(along)), percent(y.place(height)));
            let class = if value.is_finite() { "point" } else { "point gap" };
            let point = markup!(
                r#"<div class="{}" style="--at:{};--up:{}"><span>{}</span></div>"#,
                class,
                left,
                up,
                text
            );
            Some(point.when(!points.get(index + 1).is_some_and(is_near)))
        };
        points.iter().enumerate().filter_map(label).collect()
    }

    pub(super) fn render_on(&self, x: Axis, least_top: f64) -> Markup {
        let top = self.most(|point| point.1);
        let y = Axis::new(
            self.y,
            0.0,
            if self.y == Unit::Share { top.max(1.0) } else { least_top.max(top * 1.15) },
        );
        let each = |draw: &dyn Fn(usize, &Series) -> Markup| -> Markup {
            self.series.iter().enumerate().map(|(index, series)| draw(index % 4, series)).collect()
        };
        let keys = each(&|index, series| {
            markup!(
                r#"<li><svg width="26" height="8"><path class="series-{}" d="M0 4H26"/></svg>{}</li>"#,
                index,
                series.name
            )
        });
        let ends = self.series.iter().filter_map(|series| {
            let (_, last) = series.points.iter().rfind(|point| point.1.is_finite())?;
            Some(format!("; {} ends at {}", series.name, self.y.spell(*last)))
        });
        markup!(
            "<figure class=\"chart\">\n<figcaption>{}<ul class=\"legend\">{}</ul></figcaption>\n\
             <div class=\"plot\" role=\"img\" aria-label=\"{}{}\"><div class=\"over-plot\">{}{}\
             <svg viewBox=\"0 0 1000 1000\" preserveAspectRatio=\"none\">{}</svg>{}{}</div></div>\n</figure>\n",
            self.title,
            keys,
            self.title,
            ends.collect::<String>(),
            x.along(),
            y.upward(),
            each(&|index, series| markup!(
                r#"<path class="series-{}" d="{}"/>"#,
                index,
                self.path(series, x, y)
            )),
            self.mark.iter().map(|(at, label)| flag(x.place(*at), label)).collect::<Markup>(),
            self.series.first().map(|series| self.labels(series, x, y)).unwrap_or_default(),
        )
    }
}
