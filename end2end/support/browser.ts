// What the browser tests all do with a page.

import { expect, type Locator, type Page } from "@playwright/test";

import { OWNER } from "./muster.ts";

export const PHONE = { width: 360, height: 740 };

/** Loads an address directly, and waits until the WASM has taken the page over. */
export async function open(page: Page, url: string): Promise<void> {
  await page.goto(url);
  await hydration(page);
}

export async function hydration(page: Page): Promise<void> {
  await expect(page.locator("body")).toHaveAttribute("data-hydrated");
}

export async function submitLogin(page: Page, password = OWNER.password): Promise<void> {
  await page.getByLabel("Username").fill(OWNER.username);
  await page.getByLabel("Password").fill(password);
  await button(page, "Sign in").click();
}

export async function sendInChat(page: Page, text: string): Promise<void> {
  await page.getByRole("textbox", { name: "Message" }).fill(text);
  await button(page, "Send").click();
}

export function button(within: Page | Locator, name: string): Locator {
  return within.getByRole("button", { name, exact: true });
}

export function region(page: Page, name: string): Locator {
  return page.getByRole("region", { name, exact: true });
}

/** The value beside a name in a list of facts. */
export function fact(page: Page, name: string): Locator {
  return page.locator(`dt:text-is("${name}") + dd`);
}

export function pageHeading(page: Page): Locator {
  return page.getByRole("heading", { level: 1 });
}

export function navigation(page: Page, name: string): Locator {
  return page.getByRole("navigation").getByRole("link", { name });
}

/** The start tags of whatever scrolls sideways or sticks out of the window. Code, tables and a row of tabs may. */
export function sidewaysOverflow(page: Page): Promise<string[]> {
  return page.evaluate(() => {
    const scrolls = (element: Element) =>
      element.scrollWidth > element.clientWidth &&
      (!element.parentElement || /auto|scroll/.test(getComputedStyle(element).overflowX));
    const sticksOut = (element: Element) => {
      const { left, right } = element.getBoundingClientRect();
      return element.checkVisibility() && (left < -1 || right > innerWidth + 1);
    };
    return [...document.querySelectorAll("*")]
      .filter((element) => scrolls(element) || sticksOut(element))
      .filter((element) => !element.closest("pre, table, .diff .lines, [role=group]"))
      .map((element) => (element.cloneNode() as Element).outerHTML);
  });
}
