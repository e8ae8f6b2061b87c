import type { Runner } from "./runner.js"

/** PHP runs this before any script. PHPUnit reads no option from a variable, so it is added to the arguments. */
const hook = String.raw`<?php
if (preg_match('~(^|/)(simple-)?phpunit(\.phar)?$~', $_SERVER['argv'][0] ?? '') && !preg_grep('/^--(log-junit|version|list-|help)/', $_SERVER['argv'])) {
    array_splice($_SERVER['argv'], 1, 0, ['--log-junit', __DIR__ . '/phpunit-' . bin2hex(random_bytes(8)) . '.xml']);
    $_SERVER['argc'] += 2;
    // A run that a test starts is that test's business.
    putenv('PHPUNIT_REPORT_HOOK=');
}
`

export const phpunit: Runner = {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: PHP fills that in
  hooks: { "phpunit.php": hook, "phpunit.ini": 'auto_prepend_file = "${PHPUNIT_REPORT_HOOK}"\n' },
  // An empty entry stands for PHP's own folder of settings.
  environment: ({ PHP_INI_SCAN_DIR = "" }, { folder, has }) =>
    has(/\.php$/)
      ? { PHP_INI_SCAN_DIR: `${PHP_INI_SCAN_DIR}:${folder}`, PHPUNIT_REPORT_HOOK: `${folder}/phpunit.php` }
      : {},
}
