//! The projection from features to signatures.

use ndarray::{Array1, Array2, Axis, aview2, concatenate};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use shapeprint_bof::Whitening;
use shapeprint_descriptors::views::ViewBasis;
use shapeprint_vectors::NeighbourGraph;

use crate::{
    Error, ViewFeatures,
    components::{Components, centre, normalise, to_array, to_matrix},
    signature::{AXES, pooled, signature_distance},
};

/// The most neighbours that are taken to be of a shape's own kind. A sample earns one for this many
/// shapes, since in a small one the nearest are often unrelated.
const NEIGHBOURS: usize = 3;
const SHAPES_PER_NEIGHBOUR: usize = 100;

/// What a collection teaches about its [`ViewFeatures`]: about 1 MB with the small network.
///
/// It turns features into signatures for [`signature_distance`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ViewSpace {
    network: String,
    /// That of the views, from which whatever is compared with a shape is measured.
    mean: Array1<f32>,
    /// Pictures are compared with each other from here.
    picture_mean: Array1<f32>,
    /// The principal axes of the views, as columns. Pictures are compared in these coordinates.
    axes: Array2<f32>,
    /// From those to the coordinates in which shapes are compared, and its transposed inverse.
    whitening: Array2<f32>,
    dual: Array2<f32>,
    basis: ViewBasis,
}

impl ViewSpace {
    /// Learns without labels, from shapes, and from pictures only if they outnumber the shapes' views
    /// or those are few. A sample with pictures may need [stand-ins](ViewFeatures::stand_ins).
    ///
    /// The directions in which shapes differ from their nearest neighbours are played down.
    pub fn fit(sample: &[&ViewFeatures]) -> Result<Self, Error> {
        let space = Self::of_components(sample)?;
        let shapes: Vec<_> =
            sample.iter().copied().filter(|item| item.histograms.is_some()).collect();
        let count = NEIGHBOURS.min(shapes.len() / SHAPES_PER_NEIGHBOUR);
        if count == 0 {
            return Ok(space);
        }
        let signatures = space.signatures(&shapes)?;
        let distance =
            |a: u32, b: u32| signature_distance(&signatures[a as usize], &signatures[b as usize]);
        let graph = NeighbourGraph::of_distances(shapes.len() as u32, count, distance);
        let group = |own: u32| {
            let members = graph.neighbours(own).iter().map(|other| other.index).chain([own]);
            members.map(move |member| (member as usize, own as usize))
        };
        space.closing_groups(&signatures, (0..shapes.len() as u32).flat_map(group))
    }

    /// Plays down the differences among the shapes of a class instead. There is a class for each item
    /// of the sample.
    ///
    /// Su, Maji, Kalogerakis and Learned-Miller, "Multi-view Convolutional Neural Networks for 3D
    /// Shape Recognition", 2015, learn such a metric by a large margin. This one is a [`Whitening`].
    pub fn fit_labelled(sample: &[&ViewFeatures], classes: &[usize]) -> Result<Self, Error> {
        Error::check_count("classes", sample.len(), classes.len())?;
        let space = Self::of_components(sample)?;
        let signatures = space.signatures(sample)?;
        space.closing_groups(&signatures, classes.iter().copied().enumerate())
    }

    /// 2,724 or 3,132 numbers for a shape, and 384 for a picture.
    pub fn signature(&self, features: &ViewFeatures) -> Result<Vec<f32>, Error> {
        features.check(&self.network)?;
        let Some(histograms) = &features.histograms else {
            let [look, as_view] = [&self.picture_mean, &self.mean].map(|mean| {
                let mut look =
                    self.directions(features, mean).sum_axis(Axis(0)).insert_axis(Axis(0));
                normalise(&mut look);
                look
            });
            return Ok(look.iter().chain(&as_view.dot(&self.dual)).copied().collect());
        };
        let mut views = self.directions(features, &self.mean).dot(&self.whitening);
        let lengths = normalise(&mut views);
        Ok(views
            .t()
            .iter()
            .chain(&lengths)
            .copied()
            .chain(self.basis.signature(histograms)?)
            .collect())
    }

    fn of_components(sample: &[&ViewFeatures]) -> Result<Self, Error> {
        let network = sample.first().ok_or(Error::EmptySample)?.network.clone();
        sample.iter().try_for_each(|features| features.check(&network))?;
        let rows_of = |of_shapes: bool| {
            let own = sample.iter().filter(move |item| item.histograms.is_some() == of_shapes);
            own.map(|item| item.rows.view())
        };
        let mut rows: Vec<_> = rows_of(true).collect();
        let views: usize = rows.iter().map(|views| views.nrows()).sum();
        if views < AXES.max(rows_of(false).count()) {
            rows.extend(rows_of(false));
        }
        let mut rows = concatenate(Axis(0), &rows).map_err(|_| Error::OtherNetwork)?;
        // Each kind has its own mean, or the axes would mostly tell pictures from views.
        let kinds: [_; 2] = rows.view_mut().split_at(Axis(0), views).into();
        let means: Vec<_> = kinds.into_iter().filter(|kind| !kind.is_empty()).map(centre).collect();
        let [mean, picture_mean] = [0, means.len() - 1].map(|kind| means[kind].clone());
        let Components { axes, variances } = Components::fit(rows.view(), AXES);
        let [whitening, dual] = [-0.5, 0.5].map(|power| Array2::from_diag(&variances.powf(power)));
        let histograms: Vec<_> =
            sample.iter().filter_map(|item| item.histograms.as_ref()).collect();
        let basis = ViewBasis::fit(&histograms);
        Ok(Self { network, mean, picture_mean, axes, whitening, dual, basis })
    }

    /// `members` are pairs of a signature's number and a group.
    fn closing_groups(
        self,
        signatures: &[Vec<f32>],
        members: impl Iterator<Item = (usize, usize)>,
    ) -> Result<Self, Error> {
        let shapes = members.filter_map(|(at, group)| Some((pooled(&signatures[at])?, group)));
        let (rows, groups): (Vec<_>, Vec<_>) = shapes.unzip();
        if groups.is_empty() {
            return Ok(self);
        }
        let map = Whitening::of_groups(aview2(&rows), &groups)?.map.mapv(|entry| entry as f32);
        let whitening = self.whitening.dot(&map);
        let inverse = to_matrix(&whitening).try_inverse().expect("whitenings have full rank");
        Ok(Self { whitening, dual: to_array(&inverse.transpose()), ..self })
    }

    fn signatures(&self, items: &[&ViewFeatures]) -> Result<Vec<Vec<f32>>, Error> {
        items.par_iter().map(|item| self.signature(item)).collect()
    }

    fn directions(&self, features: &ViewFeatures, mean: &Array1<f32>) -> Array2<f32> {
        let mut rows = (&features.rows - mean).dot(&self.axes);
        normalise(&mut rows);
        rows
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use rand::{Rng, SeedableRng};
    use shapeprint_descriptors::views::ViewHistograms;

    use super::*;

    /// All views share a look that is stronger than any content. Pictures of odd number have more of it.
    #[test]
    fn a_shape_finds_the_picture_of_its_content_and_not_those_that_look_drawn() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(0);
        let mut noise = || Array1::from_shape_simple_fn(256, || random.random_range(-1.0..1.0));
        let (drawn, photographed) = (noise() * 5.0, noise());
        let contents: Vec<Array1<f32>> = (0..300).map(|_| noise()).collect();
        let item = |row: Array1<f32>, histograms: Option<ViewHistograms>| {
            let count = if histograms.is_some() { crate::VIEWS } else { 2 };
            let rows = row.broadcast((count, row.len())).unwrap().to_owned();
            ViewFeatures { rows, histograms, network: String::new() }
        };
        let histograms = ViewHistograms::new(&shapeprint_mesh::primitives::cube(1)).ok();
        let shapes: Vec<_> =
            contents[..9].iter().map(|own| item(own + &drawn, histograms.clone())).collect();
        let lean = |number: usize| &drawn * [0.7, 1.0][number % 2] + &photographed;
        let pictures: Vec<_> =
            contents.iter().enumerate().map(|(at, own)| item(own + lean(at), None)).collect();

        let space = ViewSpace::fit(&Vec::from_iter(shapes.iter().chain(&pictures))).unwrap();
        let alone = ViewSpace::fit(&Vec::from_iter(&shapes)).unwrap();
        assert_abs_diff_eq!(space.mean.as_slice().unwrap(), alone.mean.as_slice().unwrap());
        let pictures = space.signatures(&Vec::from_iter(&pictures)).unwrap();
        for (number, shape) in (0..).zip(&shapes) {
            let query = space.signature(shape).unwrap();
            let distances = pictures.iter().map(|picture| signature_distance(&query, picture));
            assert_eq!(shapeprint_vectors::nearest_of(distances, 1)[0].index, number);
        }
    }
}
