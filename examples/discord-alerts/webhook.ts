export type Outcome = "posted" | { trouble: string; retryAfterMs: number };

/** Tries once. Throws where trying again cannot help, as with a deleted webhook. */
export async function post(webhook: URL, content: string): Promise<Outcome> {
  let response: Response;
  try {
    response = await fetch(webhook, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ content, allowed_mentions: { parse: [] } }),
      redirect: "manual",
      signal: AbortSignal.timeout(10_000),
    });
  } catch {
    return { trouble: "gave no answer", retryAfterMs: 0 };
  }
  await response.body?.cancel();
  if (response.ok) return "posted";
  const trouble = `answered ${response.status}`;
  if (response.status !== 429 && response.status < 500) {
    throw new Error(`the webhook ${trouble}; check DISCORD_WEBHOOK_URL`);
  }
  return { trouble, retryAfterMs: Number(response.headers.get("retry-after")) * 1000 || 0 };
}
