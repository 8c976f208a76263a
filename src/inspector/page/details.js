export const Details = Vue.extend({ render: (h) => h("div") });
