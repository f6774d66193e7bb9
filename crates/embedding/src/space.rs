//! The projection from features to signatures.

use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate};
use serde::{Deserialize, Serialize};
use shapeprint_bof::Whitening;
use shapeprint_descriptors::views::ViewBasis;

use crate::{
    Error, ViewFeatures,
    components::{Components, normalise, to_array, to_matrix},
    signature::AXES,
};

/// What a collection teaches about its [`ViewFeatures`]: 1.2 MB with the small network.
///
/// It turns features into signatures for [`signature_distance`](crate::signature_distance).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ViewSpace {
    network: String,
    mean: Array1<f32>,
    /// The principal axes of the views, as columns. Pictures are compared in these coordinates.
    axes: Array2<f32>,
    /// From those to the coordinates in which shapes are compared, and its transposed inverse.
    whitening: Array2<f32>,
    dual: Array2<f32>,
    basis: ViewBasis,
}

impl ViewSpace {
    /// Learns without labels, from shapes, and from pictures only if they outnumber the shapes' views.
    pub fn fit(sample: &[&ViewFeatures]) -> Result<Self, Error> {
        let network = sample.first().ok_or(Error::EmptySample)?.network.clone();
        sample.iter().try_for_each(|features| features.check(&network))?;
        let rows_of = |of_shapes: bool| {
            let own = sample.iter().filter(move |item| item.histograms.is_some() == of_shapes);
            own.map(|item| item.rows.view())
        };
        let mut rows: Vec<_> = rows_of(true).collect();
        if rows_of(false).count() > rows.iter().map(|views| views.nrows()).sum() {
            rows.extend(rows_of(false));
        }
        let rows = concatenate(Axis(0), &rows).map_err(|_| Error::OtherNetwork)?;
        let Components { mean, axes, variances } = Components::fit(rows.view(), AXES);
        let [whitening, dual] = [-0.5, 0.5].map(|power| Array2::from_diag(&variances.powf(power)));
        let histograms: Vec<_> =
            sample.iter().filter_map(|item| item.histograms.as_ref()).collect();
        Ok(Self { network, mean, axes, whitening, dual, basis: ViewBasis::fit(&histograms) })
    }

    /// Also learns a projection that plays down the differences among the shapes of a class. There is
    /// a class for each item of the sample.
    ///
    /// Su, Maji, Kalogerakis and Learned-Miller, "Multi-view Convolutional Neural Networks for 3D
    /// Shape Recognition", 2015, learn such a metric by a large margin. This one is a [`Whitening`].
    pub fn fit_labelled(sample: &[&ViewFeatures], classes: &[usize]) -> Result<Self, Error> {
        Error::check_count("classes", sample.len(), classes.len())?;
        let mut space = Self::fit(sample)?;
        let (mut pooled, mut groups) = (Array2::zeros((0, AXES)), Vec::new());
        for (item, &class) in
            sample.iter().zip(classes).filter(|(item, _)| item.histograms.is_some())
        {
            let mut views = space.project(item.rows.view()).dot(&space.whitening);
            normalise(&mut views);
            pooled.push_row(views.sum_axis(Axis(0)).view()).expect("rows have one length");
            groups.push(class);
        }
        if groups.is_empty() {
            return Ok(space);
        }
        normalise(&mut pooled);
        let map = Whitening::of_groups(pooled.view(), &groups)?.map.mapv(|entry| entry as f32);
        space.whitening = space.whitening.dot(&map);
        let inverse = to_matrix(&space.whitening).try_inverse().expect("whitenings have full rank");
        space.dual = to_array(&inverse.transpose());
        Ok(space)
    }

    /// 2,724 or 3,132 numbers for a shape, and 384 for a picture.
    pub fn signature(&self, features: &ViewFeatures) -> Result<Vec<f32>, Error> {
        features.check(&self.network)?;
        let mut plain = self.project(features.rows.view());
        normalise(&mut plain);
        let Some(histograms) = &features.histograms else {
            let mut look = plain.sum_axis(Axis(0)).insert_axis(Axis(0));
            normalise(&mut look);
            return Ok(look.iter().chain(&look.dot(&self.dual)).copied().collect());
        };
        let mut views = plain.dot(&self.whitening);
        let lengths = normalise(&mut views);
        Ok(views
            .t()
            .iter()
            .chain(&lengths)
            .copied()
            .chain(self.basis.signature(histograms)?)
            .collect())
    }

    fn project(&self, rows: ArrayView2<f32>) -> Array2<f32> {
        (&rows - &self.mean).dot(&self.axes)
    }
}
