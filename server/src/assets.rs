//! The dashboard's files, which `build.rs` embeds. Each address holds a hash of the content, so it is cached for good.

use std::io::Read;

use axum::{
    Router,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
use flate2::read::GzDecoder;

use crate::negotiation::weight;

pub(crate) struct Asset {
    pub(crate) url: &'static str,
    content_type: &'static str,
    gzip: &'static [u8],
    /// Browsers ask for it only over HTTPS and from localhost.
    brotli: Option<&'static [u8]>,
}

include!(concat!(env!("OUT_DIR"), "/assets.rs"));

pub(crate) fn router() -> Router {
    [&EXPLORER_SCRIPT, &ICON, &SCRIPT, &STYLESHEET, &WASM].into_iter().fold(Router::new(), |router, asset| {
        router.route(asset.url, get(move |request: HeaderMap| async move { serve(asset, &request) }))
    })
}

fn serve(asset: &Asset, request: &HeaderMap) -> Response {
    let headers = [
        (header::CONTENT_TYPE, asset.content_type),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::VARY, "accept-encoding"),
    ];
    // Of two that are wanted equally, the later wins.
    let offers = [("gzip", Some(asset.gzip)), ("br", asset.brotli)].into_iter().filter_map(|(encoding, content)| {
        let weight = weight(request, header::ACCEPT_ENCODING, &[encoding, "*"]).filter(|weight| *weight > 0.0)?;
        Some((weight, encoding, content?))
    });
    if let Some((_, encoding, content)) = offers.max_by(|one, other| one.0.total_cmp(&other.0)) {
        return (headers, [(header::CONTENT_ENCODING, encoding)], content).into_response();
    }
    let mut content = Vec::new();
    match GzDecoder::new(asset.gzip).read_to_end(&mut content) {
        Ok(_) => (headers, content).into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}
