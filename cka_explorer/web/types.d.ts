// What Python sends, and what the checked scripts use of the unchecked ones. All share one scope.

/** Parameters as the text of a link. */
type Texts = Record<string, string>;
type Content = string | object;

/** `describe` in scenes/page.py. */
interface Page {
  page: string;
  pages: string[];
  layout: Record<string, { region: string; isResult: boolean }>;
  around: Texts;
  shareDialog: string;
  own: string[];
  personal: string[];
  detours: string[];
  labels: Record<string, Texts>;
}

/** `Visit.message` in scenes/visit.py, with the parts and what the edition adds. */
interface Scene extends Page {
  query: string;
  unwritten: Texts;
  settings: Texts;
  withoutTour: string;
  hidden: string[];
  locked: string[];
  controls: string[];
  notices: string[];
  tour?: { links: string[]; html: string; elsewhere?: string } | null;
  parts: Record<string, Content>;
  answered: number;
  isQuiet?: boolean;
  problems?: Texts;
  files?: { id: string; name: string; act: string; data: string }[];
  noticeLink?: { href: string; textContent: string };
}

/** `Visit.take` does it. `hand` asks for frames or a landscape, and `rest` for a scene to show. */
type Ask = { set?: Texts; rest?: Texts; act?: string; argument?: string; hand?: string; notes?: object };
type NumberedAsk = Ask & { id: number; page: string };

interface Edition {
  /** Gets every request that is not answered yet. */
  send(requests: NumberedAsk[]): void;
  go(path: string, params: URLSearchParams, options?: { replace?: boolean }): void;
  /** `attempt` counts from 1. An earlier one may still be under way. */
  loadPlotly(attempt: number): Promise<unknown>;
  servesRooms?: boolean;
  /** Python is reachable and at work on nothing, so whatever still waits for it may wait in vain. */
  isIdle?(): boolean;
}

declare const TERMS: Texts;
declare const SIGNED: Record<"positive" | "negative", number[]>;
declare function at(place: number[], className: string, body: string): string;
declare function distanceTo(element: Element, event: PointerEvent): number;
declare const GROUP_COUNT: number;
declare const LARGE_DECIMALS: number;
declare const stage: {
  scene: Scene;
  regions: Map<string, { root: HTMLElement; page?: string }>;
  parcels: Map<string, object>;
  isLeaving: boolean;
  isPreview: boolean;
  sliderInUse: string;
};
declare const playing: object | null;
declare let edition: Edition;
declare const ARROWS: Record<string, [number, number]>;
declare function all<T extends Element = HTMLElement>(selector: string, root?: ParentNode): T[];
declare function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties?: Partial<HTMLElementTagNameMap[K]>,
): HTMLElementTagNameMap[K];
declare function morph(element: Element, html: string): void;
declare function fromBase64(text: string): Uint8Array<ArrayBuffer>;
declare function unzip(bytes: Uint8Array): Promise<any>;
declare function loadScript(src: string): Promise<unknown>;
declare function drawChartsSoon(): void;
declare function controlBox(key: string): HTMLElement | null;
declare function settingsOnScreen(): Texts;
declare function isSame(a?: string, b?: string): boolean;
declare function holds(parcel: object | undefined, now: Texts): boolean;
declare function settle(scene: Scene): void;
declare function refresh(): void;
declare function leave(): void;
declare function paint(root: Element, content: Content): void;
declare function paintPicture(root: Element, picture: object): void;
declare function unparcel(content?: Content): any;
declare let drag: { dropped?: boolean; sent?: boolean } | null;
