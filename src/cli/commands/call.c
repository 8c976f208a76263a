/* prefab call: one request to a server, with JSON for its arguments and its result. */
#include "cli/commands/commands.h"

#include "inspector/inspector.h"

#define DEFAULT_SECONDS 30

typedef struct target {
    const char *address, *socket;
} target;

/* JSON, or else a string. */
static pf_status pack_argument(pfi_writer *out, const char *word) {
    if (!pfi_text_valid(pfi_text_of(word)))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "an argument is not UTF-8");
    if (strncmp(word, "\xEF\xBB\xBF", 3) == 0 && word[3] && strchr("{[\"", word[3]))
        word += 3;
    pf_status status = pfi_json_pack(pfi_text_of(word), out);
    if (status != PF_ERROR_FORMAT || (*word && strchr("{[\"", *word)))
        return status;
    pfi_write_word(out, word);
    return PF_OK;
}

static int pack_request(rpc_client *client, char **words, size_t count) {
    if (!pfi_text_valid(pfi_text_of(words[0])))
        return cli_fail_usage("call", "the method's name is not UTF-8");
    rpc_request(client, words[0], count - 1);
    for (size_t i = 1; i < count; i++)
        if (pack_argument(&client->output, words[i]) != PF_OK)
            return cli_fail_usage("call", "%s", pf_last_error()->message);
    return CLI_SUCCESS;
}

static bool exchange(rpc_client *client, target server, rpc_message *reply) {
    bool connected = server.address ? rpc_connect(client, server.address)
                                    : rpc_connect_socket(client, server.socket);
    bool received = connected && rpc_send(client) && rpc_receive(client, reply);
    while (received && reply->is_notification)
        received = rpc_receive(client, reply);
    return received && rpc_message_succeeded(reply);
}

static int print_json(pfi_text bytes) {
    pf_allocator allocator = pfi_allocator_or_default((pf_allocator){0});
    return cli_exit_status(pfi_json_write(bytes, &allocator, pfi_stream_sink(stdout)));
}

/* Until the connection or the output ends. */
static int print_notifications(rpc_client *client) {
    client->seconds = 0;
    int status = CLI_SUCCESS;
    for (rpc_message message; status == CLI_SUCCESS && fflush(stdout) == 0;) {
        if (!rpc_receive(client, &message))
            return cli_fail_last_error();
        fputs("{\"method\": ", stdout);
        status = print_json(message.head);
        fputs(", \"params\": ", stdout);
        if (status == CLI_SUCCESS)
            status = print_json(message.body);
        puts("}");
    }
    return status;
}

static int call(rpc_client *client, target server, char **words, size_t count) {
    int status = pack_request(client, words, count);
    if (status != CLI_SUCCESS)
        return status;
    rpc_message reply;
    if (!exchange(client, server, &reply))
        return cli_fail_last_error();
    status = print_json(reply.body);
    putchar('\n');
    bool subscribed = status == CLI_SUCCESS && strcmp(words[0], "subscribe") == 0;
    return subscribed ? print_notifications(client) : status;
}

int call_main(cli_command *command) {
    target server = {0};
    const char *token_file = NULL;
    float seconds = DEFAULT_SECONDS;
    const cli_option options[] = {
        {"--connect", "HOST:PORT", "a server on TCP", .text = &server.address},
        {"--listen", "HOST:PORT", "the same as --connect", .text = &server.address},
        {"--socket", "PATH", CLI_SOCKET_HELP, .text = &server.socket},
        {"--token-file", "FILE", "holds the server's token (default: $PREFAB_TOKEN)",
         .text = &token_file},
        {"--timeout", "SECONDS", "to wait for the server; 0 is for ever (default: 30)",
         .seconds = &seconds},
        {0},
    };
    if (!cli_parse(
            command, "METHOD [JSON...]",
            "Calls a server's method and prints the result. A word that is not JSON is a string.",
            options))
        return command->status;
    if (server.address && server.socket)
        return cli_fail_usage("call", "give --connect or --socket, not both");
    rpc_client client;
    rpc_init(&client, seconds);
    rpc_token token;
    if (!cli_find_token(token_file, &token, &client.token))
        return CLI_BAD_INPUT;
    int status = call(&client, server, command->operands, command->operand_count);
    rpc_close(&client);
    return status;
}
