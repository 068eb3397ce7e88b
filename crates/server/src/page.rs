//! The web page. Its files are in the binary and hold no secret, so anyone may fetch them; its data
//! needs the token.

use axum::{
    http::{HeaderName, header},
    response::{IntoResponse, Response},
};

use crate::{answer::typed, route::Route};

/// Only the page's own files run, no string can become markup, and no other page can frame it.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

const HEADERS: [(HeaderName, &str); 3] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::REFERRER_POLICY, "same-origin"),
    (
        HeaderName::from_static("cross-origin-opener-policy"),
        "same-origin",
    ),
];

/// Each file of `page/`, under the same name.
macro_rules! files {
    ($($media_type:literal: [$($name:literal),+ $(,)?],)+) => {
        [$($(file(concat!("/page/", $name), $media_type, include_str!(concat!("../page/", $name))),)+)+]
    };
}

pub(crate) fn routes() -> Vec<Route> {
    let assets = files! {
        "image/svg+xml": ["icon.svg"],
        "text/css; charset=utf-8": [
            "style/base.css",
            "style/controls.css",
            "style/parts.css",
            "style/frame.css",
            "style/queue.css",
            "style/draft.css",
            "style/views.css",
        ],
        "text/javascript; charset=utf-8": [
            "api.js",
            "desk.js",
            "dom.js",
            "format.js",
            "frame.js",
            "language.js",
            "live.js",
            "main.js",
            "sign-in.js",
            "text.js",
            "parts/call.js",
            "parts/card.js",
            "parts/chart.js",
            "parts/common.js",
            "parts/events.js",
            "parts/states.js",
            "queue/answer.js",
            "queue/artifacts.js",
            "queue/closing.js",
            "queue/confirmation.js",
            "queue/diff.js",
            "queue/draft.js",
            "queue/evidence.js",
            "queue/grant-choice.js",
            "queue/request.js",
            "queue/view.js",
            "views/atoms.js",
            "views/grants.js",
            "views/health.js",
            "views/rule.js",
            "views/search.js",
            "views/sessions.js",
            "views/timeline.js",
            "views/trends.js",
        ],
    };
    [file(
        "/",
        "text/html; charset=utf-8",
        include_str!("../page/index.html"),
    )]
    .into_iter()
    .chain(assets)
    .collect()
}

fn file(path: &'static str, media_type: &'static str, content: &'static str) -> Route {
    Route::get(path, async move || -> Response {
        (HEADERS, typed(media_type, content)).into_response()
    })
    .public()
}
