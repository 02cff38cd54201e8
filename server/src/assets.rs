//! The dashboard's files, which `build.rs` embeds. Each address holds a hash of the content, so it is cached for good.

use std::io::Read;

use axum::{
    Router,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
use flate2::read::GzDecoder;

pub(crate) struct Asset {
    pub(crate) url: &'static str,
    content_type: &'static str,
    gzipped: &'static [u8],
}

include!(concat!(env!("OUT_DIR"), "/assets.rs"));

pub(crate) fn router() -> Router {
    [&ICON, &SCRIPT, &STYLESHEET, &WASM].into_iter().fold(Router::new(), |router, asset| {
        router.route(asset.url, get(move |request: HeaderMap| async move { serve(asset, &request) }))
    })
}

fn serve(asset: &Asset, request: &HeaderMap) -> Response {
    let headers = [
        (header::CONTENT_TYPE, asset.content_type),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::VARY, "accept-encoding"),
    ];
    let encodings = request.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok());
    if encodings.is_some_and(|encodings| encodings.contains("gzip")) {
        return (headers, [(header::CONTENT_ENCODING, "gzip")], asset.gzipped).into_response();
    }
    let mut content = Vec::new();
    match GzDecoder::new(asset.gzipped).read_to_end(&mut content) {
        Ok(_) => (headers, content).into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}
