//! Lays one template on many specimens, and decides which are mirror images.

use ndarray::Array2;
use rayon::prelude::*;
use shapeprint_mesh::{Handedness, KdTree, Mesh, Motion, Point, Proximity, surface_normals};

use super::{fit::Fit, form::Form, relief::relief, search::best_fits, warps::Template};
use crate::{Error, Matchable};

/// A vertex agrees with a surface that is this near, in units of the root of the area.
const NEAR: f64 = 0.01;

/// A warp of the template onto one specimen.
pub struct Trial {
    pub shape: usize,
    pub handedness: Handedness,
    /// Of the gaps that it leaves, and of its bending.
    pub cost: f32,
    /// The specimen's own [`relief`].
    pub relief: f32,
    /// From 0 to 1, the cost with the better handedness over that with the worse.
    pub symmetry: f32,
    /// Where each vertex of the template goes, on the specimen's surface of unit area.
    pub points: Vec<Point>,
    /// From 0 to 1, the share of those that the warp itself brought there.
    pub agreement: f32,
}

/// A template, with the functions at its vertices.
pub struct Warper {
    surface: Mesh,
    template: Template,
    table: Array2<f32>,
}

impl Warper {
    pub fn new(surface: &Mesh) -> Result<Self, Error> {
        let template = Template::new(Form::new(surface)?);
        let inward = template.form.placement.inverse();
        let points = surface.positions().iter().map(|point| inward.apply(point).coords.cast());
        let table = template.warps.at(&points.collect::<Vec<_>>());
        Ok(Self { surface: surface.clone(), template, table })
    }

    /// Handedness is relative to the template. A specimen has that of most, unless the other leaves
    /// less than `share` of the cost.
    pub fn warp_onto(
        &self,
        shapes: &[Matchable],
        chosen: &[usize],
        share: f32,
    ) -> Result<Vec<Trial>, Error> {
        let fit = |&shape: &usize| {
            let form = Form::new(&shapes[shape].fine.mesh)?;
            Ok((best_fits(&self.template, &form), form.placement))
        };
        let fits = chosen.par_iter().map(fit).collect::<Result<Vec<_>, Error>>()?;
        let wins = |hand: usize, fits: &[Fit; 2]| fits[hand].cost < share * fits[1 - hand].cost;
        let [same, mirrored] =
            [0, 1].map(|hand| fits.iter().filter(|fit| wins(hand, &fit.0)).count());
        let usual = usize::from(mirrored > same);
        let trial = |(&shape, (fits, placement)): (&usize, ([Fit; 2], Motion))| {
            let fit = &fits[if wins(1 - usual, &fits) { 1 - usual } else { usual }];
            let warped = fit.apply(self.table.view()).into_iter();
            let warped = warped.map(|point| placement.apply(&point.cast().into()));
            let warped = Mesh::new(warped.collect(), self.surface.triangles().to_vec())?;
            let points = projected(&warped, f64::from(fit.hand * fit.side), &shapes[shape]);
            let near =
                points.iter().zip(warped.positions()).filter(|(a, b)| (*a - *b).norm() < NEAR);
            let agreement = near.count() as f32 / points.len() as f32;
            let handedness = if fit.hand < 0.0 { Handedness::Mirrored } else { Handedness::Same };
            let symmetry = fits[0].cost.min(fits[1].cost) / fits[0].cost.max(fits[1].cost);
            let relief = relief(&shapes[shape].fine.mesh)?;
            Ok(Trial { shape, handedness, cost: fit.cost, relief, symmetry, points, agreement })
        };
        chosen.par_iter().zip(fits).map(trial).collect()
    }
}

/// The closest points of a shape, but never on the far wall of a thin plate. The winding of
/// `warped`, times `sign`, faces the way that the shape's does.
fn projected(warped: &Mesh, sign: f64, shape: &Matchable) -> Vec<Point> {
    /// The near wall is sought among so many vertices.
    const CANDIDATES: usize = 32;
    /// A point of a cloud stands for a disc of this radius.
    const CLOUD_REACH: f64 = 0.04;
    let (target, tree) =
        (Proximity::new(shape.fine.mesh.clone()), KdTree::new(shape.fine.mesh.positions()));
    let normals = (!warped.is_point_cloud()).then(|| surface_normals(warped));
    let project = |(vertex, point): (usize, &Point)| {
        let Some(closest) = target.closest(point) else { return *point };
        if target.mesh().is_point_cloud() {
            let normal = shape.fine.normals[closest.element as usize].cast::<f64>();
            let aside = point - closest.position - normal * (point - closest.position).dot(&normal);
            return closest.position + aside.cap_magnitude(CLOUD_REACH);
        }
        let faces = |other: &u32| {
            let theirs = shape.fine.normals[*other as usize].cast::<f64>();
            normals.as_ref().is_none_or(|ours| sign * ours[vertex].dot(&theirs) > 0.0)
        };
        if target.mesh().element(closest.element).iter().any(faces) {
            return closest.position;
        }
        let near = tree.k_nearest(point, CANDIDATES).into_iter().find(faces);
        near.map_or(closest.position, |other| target.mesh().positions()[other as usize])
    };
    warped.positions().iter().enumerate().map(project).collect()
}
