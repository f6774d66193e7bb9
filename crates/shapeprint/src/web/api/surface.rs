//! One surface: its measurements, its triangles, and colours for them.

use axum::{Json, extract::State};
use serde_json::json;
use shapeprint_descriptors::{HksOptions, hks};
use shapeprint_mesh::{Colouring, Mesh};
use shapeprint_render::thumbnail_camera;
use shapeprint_retrieval::{Index, Shape};
use shapeprint_spectral::{PreparedShape, ShapeOptions};

use super::Answer;
use crate::{
    measurements::Measurements,
    paint,
    web::{Failure, Shared, parameters::Parameters},
};

pub async fn measurements(State(server): Shared, given: Parameters) -> Answer {
    let name = given.text("name")?;
    let measure = move |index: &mut Index| {
        let (mesh, from) = match index.original(&name)? {
            Some(Shape::Surface(mesh)) => (mesh, "file"),
            _ => (index.stored_copy(&name)?, "copy"),
        };
        let mut found = Measurements::of(&mesh).into_json();
        found["from"] = json!(from);
        Ok(Json(found))
    };
    server.with_index(&server.heavy, measure).await
}

pub async fn mesh(State(server): Shared, given: Parameters) -> Answer {
    let name = given.text("name")?;
    let load = move |index: &mut Index| {
        let mesh = index.stored_copy(&name)?;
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
    let values = match given.text("by")?.as_str() {
        "hks" => {
            server.with_index(&server.heavy, move |index| heat(&index.stored_copy(&name)?)).await?
        }
        _ => return Err(Failure::bad_request("by takes hks or distinction")),
    };
    Ok(Json(json!({ "colours": paint::colours(values.as_slice().into()), "values": values })))
}

/// At the shortest time, as `describe` paints it.
fn heat(mesh: &Mesh) -> Result<Vec<f64>, Failure> {
    let shape = PreparedShape::new(mesh, &ShapeOptions::default())?;
    let values = hks(shape.modes()?, &HksOptions::default())?.values;
    Ok(shape.to_original(values.view())?.column(0).to_vec())
}
