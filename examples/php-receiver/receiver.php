<?php // Takes the sidecar's webhook and mails each player's news. README.md has the settings.
// After a BOM in this file the status is stuck at 200. A body that starts with < is still a refusal.
if (headers_sent()) exit('<p>Save receiver.php with nothing before its first line, not even a BOM.');
http_response_code(500); // Until the last line, so that the sidecar tries again after any failure.
// Only $answer is ever sent. Other output would freeze the status, and it could hold the secret.
$answer = 'config.php is missing, or is not as README.md shows it.';
ob_start(function () use (&$answer): string { return $answer; });
try {
    $config = require __DIR__ . '/config.php';
} catch (Throwable) {
    exit; // PHP's message may quote the secret, so it must not reach the log either.
}
foreach (['secret', 'dsn', 'from', 'unsubscribe'] as $name) {
    if (!is_array($config) || !is_string($config[$name] ?? null) || $config[$name] === '') exit;
}
if (!str_starts_with($config['secret'], 'whsec_')) exit;
$key = base64_decode(substr($config['secret'], strlen('whsec_')), true) ?: exit;

$body = file_get_contents('php://input');
$sentAt = $_SERVER['HTTP_WEBHOOK_TIMESTAMP'] ?? '';
$signed = ($_SERVER['HTTP_WEBHOOK_ID'] ?? '') . ".$sentAt.$body";
$expected = 'v1,' . base64_encode(hash_hmac('sha256', $signed, $key, true));
$given = explode(' ', $_SERVER['HTTP_WEBHOOK_SIGNATURE'] ?? '');
if (abs(time() - (int) $sentAt) > 300 || !array_filter($given, fn($one) => hash_equals($expected, $one))) {
    $answer = 'The signature is wrong or too old.';
    http_response_code(401);
    exit;
}

/** In Unix milliseconds. A shard may use any offset and any number of digits. The year 0001 means none. */
function instant(mixed $text): ?int
{
    $moment = is_string($text) && preg_match('/^(?!0001)\d{4}-/', $text) ? date_create($text) : false;
    return $moment ? $moment->getTimestamp() * 1000 + (int) $moment->format('v') : null;
}

/** The sidecar's text has no dates, and it holds names that players typed. */
function paragraph(array $item): string
{
    $date = fn(string $field) => gmdate('l j F, H:i', strtotime($item[$field])) . ' UTC';
    $ahead = fn(string $field) => strtotime($item[$field]) > time();
    // What an earlier release of the sidecar published has no text.
    $text = $item['text'] ?? "{$item['rule']} " . ($item['outcome'] ?? $item['level'] ?? '') . ' ' . ($item['name'] ?? '');
    if (isset($item['dueAt'])) $text .= $ahead('dueAt') ? " Act before {$date('dueAt')}." : ' Act now.';
    if (isset($item['reclaimBy'])) {
        $text .= $ahead('reclaimBy') ? " Claim the goods by {$date('reclaimBy')}." : ' The time to claim the goods has passed.';
    }
    if (isset($item['ip'])) $text .= " That was on {$date('at')}, from {$item['ip']}.";
    return preg_replace('/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]+/u', ' ', $text);
}

$answer = "The database or the mail failed. PHP's error log may say why.";
$event = json_decode($body, true, flags: JSON_THROW_ON_ERROR);
['type' => $type, 'data' => $data] = $event;
$account = [$shard = basename($event['source']), $event['subject'] ?? '']; // The subject is in lower case.
$db = new PDO($config['dsn'], $config['user'] ?? null, $config['password'] ?? null);
$run = fn(string $sql, array $values) => ($query = $db->prepare($sql))->execute($values) ? $query : exit;
$link = $run('SELECT * FROM links WHERE shard = ? AND acct = ?', $account)->fetchAll()[0] ?? null;
// If the link has changed since it was read, the sidecar must try again.
$change = fn(string $sql, string ...$values) => $run(
    "$sql WHERE shard = ? AND acct = ? AND email = ? AND mailed_news_at = ?",
    [...$values, ...$account, $link['email'], $link['mailed_news_at']]
)->rowCount() or exit;

// A deleted account's name can be taken again. acctCreated tells its owners apart.
$ours = instant($link['acct_created'] ?? null);
$theirs = instant($data['acctCreated'] ?? null);
if ($link && ($type === 'account.removed' || $type === 'account.erased')) {
    $ended = isset($ours, $theirs) ? $theirs >= $ours : $link['linked_at'] * 1000 <= instant($event['time']);
    if ($ended) $change('DELETE FROM links');
} elseif ($link && $type === 'account.notice') {
    $items = array_filter($data['items'], fn($item) => isset($item['newsAt']) && empty($item['doubtful']));
    // What is left out must stay news. Only the notice's newsAt speaks for the "more" items.
    $newsAt = max(['', ...array_column($items && isset($data['more']) ? [$data] : $items, 'newsAt')]);
    if (isset($theirs) && $theirs > ($ours ?? $link['linked_at'] * 1000)) {
        $change('DELETE FROM links');
    } elseif ((!isset($ours, $theirs) || $theirs === $ours) && $newsAt > $link['mailed_news_at']) {
        $db->beginTransaction();
        $change('UPDATE links SET mailed_news_at = ?', $newsAt);
        $lines = array_map('paragraph', $items);
        if (isset($data['more'])) $lines[] = "This mail has no room for {$data['more']} more.";
        $text = implode("\r\n\r\n", [...$lines, "Stop these mails: {$config['unsubscribe']}"]);
        mail($link['email'], "[$shard] News of your account", quoted_printable_encode($text), [
            'From' => $config['from'],
            'MIME-Version' => '1.0',
            'Content-Type' => 'text/plain; charset=UTF-8',
            'Content-Transfer-Encoding' => 'quoted-printable', // A text may be longer than a mail's line.
            'List-Unsubscribe' => "<{$config['unsubscribe']}>",
        ]) or exit; // With no commit, the news is still unsent.
        $db->commit();
    }
}
$answer = '';
http_response_code(204);
