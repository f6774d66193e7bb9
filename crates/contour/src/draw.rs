//! Matchings and means as SVG. Matched places have the same colour.

use std::f64::consts::TAU;

use crate::{
    Matching, Mean, Outline,
    polygon::{self, Point},
};

const PANEL: f64 = 400.0;
const MARGIN: f64 = 0.05;
const LINKS: usize = 25;

impl Matching<'_> {
    /// The source on the left and the target on the right, with lines between some matched places.
    pub fn to_svg(&self) -> String {
        let left = Panel::around(self.source.outline.points(), [0.0; 2], PANEL);
        let right = Panel::around(self.target.outline.points(), [PANEL, 0.0], PANEL);
        let (samples, images) = (&self.source.samples, self.images());
        let mut body = left.region(&self.source.outline) + &right.region(&self.target.outline);
        for sample in (0..samples.len()).step_by(samples.len().div_ceil(LINKS)) {
            let ends = [left.place(samples[sample]), right.place(images[sample])].join(" ");
            let colour = colour(sample, samples.len());
            body += &format!("<path d=\"M{ends}\" stroke=\"{colour}\" opacity=\".5\"/>\n");
        }
        body += &(left.dots(samples, 4.0) + &right.dots(&images, 4.0));
        document([2.0 * PANEL, PANEL], &body)
    }
}

impl Mean {
    /// The mean over its aligned members on the left, and each member, as matched, on the right.
    pub fn to_svg(&self) -> String {
        let overlay = Panel::around(self.aligned.iter().flatten(), [0.0; 2], PANEL);
        let mut body = overlay.region(self.outline());
        for member in &self.aligned {
            let path = overlay.path(member);
            body += &format!("<path d=\"{path}\" fill=\"none\" stroke=\"#555\" opacity=\".2\"/>\n");
        }
        let path = overlay.path(self.outline().points());
        body += &format!("<path d=\"{path}\" fill=\"none\" stroke=\"#222\" stroke-width=\"2\"/>\n");
        body += &overlay.dots(self.outline().points(), 4.0);

        let rows = self.matched.len().isqrt();
        let (columns, side) = (self.matched.len().div_ceil(rows), PANEL / rows as f64);
        for (member, contour) in self.group.contours().iter().enumerate() {
            let corner =
                [PANEL + side * (member % columns) as f64, side * (member / columns) as f64];
            let panel = Panel::around(contour.outline.points(), corner, side);
            body += &panel.region(&contour.outline);
            body += &panel.dots(&self.matched[member], 0.5 + side / 100.0);
        }
        document([PANEL + side * columns as f64, PANEL], &body)
    }
}

fn document([width, height]: Point, body: &str) -> String {
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{height:.0}\" \
         viewBox=\"0 0 {width:.0} {height:.0}\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{body}</svg>\n"
    )
}

/// A wheel of hues, which closes as a contour does.
fn colour(sample: usize, count: usize) -> String {
    let [red, green, blue] = [0.0, 1.0, 2.0].map(|third| {
        (125.0 + 110.0 * (TAU * (sample as f64 / count as f64 - third / 3.0)).cos()) as u8
    });
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// A square of the picture that some points fill.
struct Panel {
    /// The middle of the points, and where it is drawn.
    middle: Point,
    centre: Point,
    scale: f64,
}

impl Panel {
    fn around<'a>(points: impl IntoIterator<Item = &'a Point>, corner: Point, side: f64) -> Self {
        let [low, high] = polygon::bounds(points);
        let [width, height] = polygon::minus(high, low);
        Self {
            middle: [0, 1].map(|axis| low[axis].midpoint(high[axis])),
            centre: corner.map(|x| x + side / 2.0),
            scale: side * (1.0 - 2.0 * MARGIN) / width.max(height),
        }
    }

    fn locate(&self, point: Point) -> Point {
        let [x, y] = polygon::minus(point, self.middle).map(|x| x * self.scale);
        [self.centre[0] + x, self.centre[1] - y]
    }

    fn place(&self, point: Point) -> String {
        let [x, y] = self.locate(point);
        format!("{x:.1},{y:.1}")
    }

    fn path(&self, points: &[Point]) -> String {
        let mut points = points.to_vec();
        points.dedup_by(|next, kept| polygon::distance(*next, *kept) * self.scale < 0.7);
        format!("M{}Z", points.iter().map(|&point| self.place(point)).collect::<Vec<_>>().join(" "))
    }

    fn region(&self, outline: &Outline) -> String {
        let holes: String = outline.holes().iter().map(|hole| self.path(hole)).collect();
        let outer = self.path(outline.points());
        format!("<path d=\"{outer}{holes}\" fill=\"#ddd\" fill-rule=\"evenodd\"/>\n")
    }

    fn dots(&self, points: &[Point], radius: f64) -> String {
        let dot = |(sample, &point): (usize, &Point)| {
            let ([x, y], colour) = (self.locate(point), colour(sample, points.len()));
            format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius:.1}\" fill=\"{colour}\"/>\n")
        };
        points.iter().enumerate().map(dot).collect()
    }
}
