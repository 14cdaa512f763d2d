import { html } from './html';

interface Sources {
  /** The only origin that the page may load from. */
  readonly origin: string;
  readonly style: string;
  readonly script: string;
}

/** The frame of the panel. Its inputs are never redrawn, so typing in them is not disturbed. */
export function page({ origin, style, script }: Sources): string {
  const policy = `default-src 'none'; style-src ${origin}; script-src ${origin}; form-action 'none'; base-uri 'none'`;
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${policy}" />
        <link rel="stylesheet" href="${style}" />
        <title>Coverage</title>
      </head>
      <body>
        <header id="heading"></header>
        <main id="workloads"></main>
        <section id="why-not" hidden>
          <h2><label for="other">Why is this not covered?</label></h2>
          <select id="other"></select>
          <div id="walk" aria-live="polite"></div>
        </section>
        <section id="try" hidden>
          <h2>Would this be covered?</h2>
          <div class="fields">
            <label>Kind <select id="kind"></select></label>
            <label>Name <input id="name" spellcheck="false" /></label>
            <label>Namespace <input id="namespace" spellcheck="false" /></label>
            <label class="wide">Image <input id="image" spellcheck="false" /></label>
          </div>
          <div id="trial" aria-live="polite"></div>
        </section>
        <footer id="assumptions"></footer>
        <script src="${script}"></script>
      </body>
    </html>`.markup;
}
