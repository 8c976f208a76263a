// A box to type in, which follows a live value only while no one is typing.
import { Refusal } from "./service.js";

/** For a component that shows beside itself why an action was refused. */
export const Refusable = Vue.extend({
  data: () => ({ refusal: "" }),
  methods: {
    /** Tells whether it worked. @param {() => unknown} action */
    async run(action) {
      try {
        await action();
        this.refusal = "";
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        this.refusal = error.message;
      }
      return !this.refusal;
    },
    drawRefusal() {
      const data = { class: "error refusal", attrs: { role: "alert" } };
      return this.refusal ? this.$createElement("div", data, this.refusal) : null;
    },
  },
});

/** Enter or leaving it commits, and Escape gives up. `commit` resolves to whether it worked. */
export const Entry = Vue.extend({
  props: {
    text: { type: String, required: true },
    commit: { type: Function, required: true },
    /** An input would drop the line breaks of a text. */
    lines: Boolean,
  },
  // The draft starts with the focus, since a new value would undo the user's selection.
  data: () => ({
    draft: /** @type {string | null} */ (null), typed: false, sending: false, refused: false,
  }),
  methods: {
    async send() {
      const sent = this.draft;
      if (!this.typed) return;
      Object.assign(this, { typed: false, sending: true });
      this.refused = !(await this.commit(sent));
      this.sending = false;
      if (!this.refused && this.draft === sent) this.draft = null;
    },
    /** @param {KeyboardEvent} event */
    press(event) {
      if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
        event.preventDefault();
        this.typed ||= this.refused;
        this.send();
      } else if (event.key === "Escape") {
        Object.assign(this, { draft: null, typed: false, refused: false });
        this.$emit("cancel");
      }
    },
  },
  render(h) {
    return h(this.lines ? "textarea" : "input", {
      attrs: { spellcheck: "false", autocomplete: "off", "aria-invalid": this.refused && "true" },
      domProps: { value: this.draft ?? this.text },
      on: {
        focus: () => {
          this.draft ??= this.text;
          this.$emit("focus");
        },
        input: (/** @type {any} */ { target }) =>
          Object.assign(this, { draft: target.value, typed: true }),
        change: this.send,
        keydown: this.press,
        blur: () => {
          if (this.typed) this.send();
          else if (!this.refused && !this.sending) this.draft = null;
        },
      },
    });
  },
});
