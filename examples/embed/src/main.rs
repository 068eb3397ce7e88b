//! A service that accepts a FEC only if it is sound.

use axum::{
    Json, Router,
    body::Bytes,
    extract::{DefaultBodyLimit, Path},
    http::StatusCode,
    response::{IntoResponse, Response},
    routing::post,
};
use gate_core::{Artifact, Context, Gate};
use gate_ledger_fc::{FecConfig, FecGate, FecInput};

#[tokio::main]
async fn main() -> std::io::Result<()> {
    axum::serve(tokio::net::TcpListener::bind("127.0.0.1:3000").await?, app()).await
}

fn app() -> Router {
    Router::new().route("/fec/{name}", post(upload)).layer(DefaultBodyLimit::max(256 << 20))
}

async fn upload(Path(name): Path<String>, body: Bytes) -> Response {
    let input = FecInput::new([Artifact::from_bytes(name, Vec::from(body))]);
    match FecGate.check(input, &FecConfig::default(), &Context::new()).await {
        Ok(outcome) if outcome.verdict.proceeds() => Json(outcome).into_response(),
        Ok(outcome) => (StatusCode::UNPROCESSABLE_ENTITY, Json(outcome)).into_response(),
        // An error is no verdict: the file was not checked.
        Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response(),
    }
}

#[cfg(test)]
mod tests {
    use axum::{body, http::Request};
    use tower::ServiceExt;

    use super::*;

    const FEC: &str = "\
JournalCode|JournalLib|EcritureNum|EcritureDate|CompteNum|CompteLib|CompAuxNum|CompAuxLib|PieceRef|PieceDate|\
EcritureLib|Debit|Credit|EcritureLet|DateLet|ValidDate|Montantdevise|Idevise
AN|A nouveaux|1|20250101|512000|Banque|||AN1|20250101|Reprise|1000,00|0,00|||20250101||
AN|A nouveaux|1|20250101|101000|Capital|||AN1|20250101|Reprise|0,00|1000,00|||20250101||
";

    async fn send(fec: String) -> (StatusCode, serde_json::Value) {
        let response = app().oneshot(Request::post("/fec/123456782FEC20251231.txt").body(fec).unwrap()).await.unwrap();
        let (head, content) = response.into_parts();
        (head.status, serde_json::from_slice(&body::to_bytes(content, usize::MAX).await.unwrap()).unwrap())
    }

    #[tokio::test]
    async fn only_balanced_books_are_accepted() {
        let (status, outcome) = send(FEC.to_owned()).await;
        assert_eq!(status, StatusCode::OK, "{outcome}");

        let (status, outcome) = send(FEC.replacen("1000,00", "100,00", 1)).await;
        assert_eq!(status, StatusCode::UNPROCESSABLE_ENTITY);
        assert_eq!(outcome["counts"]["fec/entry-unbalanced"], 1);
    }
}
