//! One surface: its measurements, its triangles, and colours for them.

use axum::{Json, extract::State};
use serde_json::json;
use shapeprint_contour::{Contour, Matching};
use shapeprint_descriptors::{HksOptions, hks};
use shapeprint_matching::{guide_colours, match_shapes};
use shapeprint_mesh::{Colouring, Mesh};
use shapeprint_render::thumbnail_camera;
use shapeprint_retrieval::{Index, Shape, Subject};
use shapeprint_spectral::{PreparedShape, ShapeOptions};

use super::Answer;
use crate::{
    measurements::Measurements,
    paint, regions,
    web::{Failure, Shared, parameters::Parameters},
};

pub async fn measurements(State(server): Shared, given: Parameters) -> Answer {
    let name = given.text("name")?;
    let measure = move |index: &mut Index| {
        let (mesh, from) = match index.original(&name)? {
            Some(Shape::Surface(mesh)) => (mesh, "file"),
            _ => (index.stored_copy(&name)?, "copy"),
        };
        let unit = index.measurements(&name)?.and_then(|size| size.unit);
        let mut found = Measurements::of(&mesh, unit).into_json();
        found["from"] = json!(from);
        Ok(Json(found))
    };
    server.with_index(&server.heavy, measure).await
}

pub async fn mesh(State(server): Shared, given: Parameters) -> Answer {
    let name = given.text("name")?;
    let load = move |index: &mut Index| {
        let mesh = shown(index.stored_copy(&name)?)?;
        let camera = thumbnail_camera(&mesh, &Default::default())?;
        let mut all = json!({
            "positions": Vec::from_iter(mesh.positions().iter().map(|&p| <[f64; 3]>::from(p))),
            "triangles": mesh.triangles(),
            "view": <[[f64; 3]; 3]>::from(camera.axes().transpose()),
        });
        match mesh.colouring() {
            Some(Colouring::Vertex(colours)) => all["vertex_colours"] = json!(colours),
            Some(Colouring::Face(colours)) => all["face_colours"] = json!(colours),
            _ => {}
        }
        Ok(Json(all))
    };
    server.with_index(&server.pictures, load).await
}

pub async fn colours(State(server): Shared, given: Parameters) -> Answer {
    let name = given.text("name")?;
    let searcher = match given.text("by")?.as_str() {
        "hks" => None,
        "distinction" => Some(server.index.searcher(Some(regions::METHOD)).await?.searcher),
        _ => return Err(Failure::bad_request("by takes hks or distinction")),
    };
    let compute = move |index: &mut Index| {
        let mesh = shown(index.stored_copy(&name)?)?;
        let Some(searcher) = searcher else { return heat(&mesh) };
        Ok(searcher.distinction(Subject::Name(&name), &mesh, &Default::default())?)
    };
    let values = server.with_index(&server.heavy, compute).await?;
    Ok(Json(json!({ "colours": paint::colours(values.as_slice().into()), "values": values })))
}

/// At the shortest time, as `describe` paints it.
fn heat(mesh: &Mesh) -> Result<Vec<f64>, Failure> {
    let shape = PreparedShape::new(mesh, &ShapeOptions::default())?;
    let values = hks(shape.modes()?, &HksOptions::default())?.values;
    Ok(shape.to_original(values.view())?.column(0).to_vec())
}

pub async fn matching(State(server): Shared, given: Parameters) -> Answer {
    let (source, target) = (given.text("source")?, given.text("target")?);
    let compare = move |index: &mut Index| {
        Ok(Json(match (index.stored_shape(&source)?, index.stored_shape(&target)?) {
            (Shape::Surface(source), Shape::Surface(target)) => {
                let (source, target) = (shown(source)?, shown(target)?);
                let map = match_shapes(&source, &target, &Default::default())?.map;
                let colours = guide_colours(&target);
                let carried = map.pull_back(&colours)?.into_iter();
                let carried: Vec<_> = carried.map(|c| c.unwrap_or(paint::UNMATCHED)).collect();
                json!({ "source": carried, "target": colours, "confidence": map.mean_confidence() })
            }
            (Shape::Outline(source), Shape::Outline(target)) => {
                let [source, target] =
                    [source, target].map(|o| Contour::new(&o, &Default::default()));
                json!({ "svg": Matching::new(&source?, &target?)?.to_svg() })
            }
            _ => Err(anyhow::anyhow!("only two surfaces or two outlines can be matched"))?,
        }))
    };
    server.with_index(&server.heavy, compare).await
}

/// The vertices that every list of colours refers to.
fn shown(copy: Mesh) -> anyhow::Result<Mesh> {
    if copy.is_point_cloud() || copy.colouring().is_some() {
        Ok(copy)
    } else {
        regions::paintable(&copy)
    }
}
