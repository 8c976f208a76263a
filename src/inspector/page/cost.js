export const Cost = Vue.extend({ render: (h) => h("div") });
